import { kinds } from "./actions.ts";

/** How much an event usually teaches, in logits, as measured from the answers that follow. */
export class LearningCurve {
  /** For an unaided attempt, at its best. */
  attemptRate = 0;
  /** For an answer with a hint, or a retry. */
  hintedRate = 0;
  exampleRate = 0;
  instructionRate = 0;
  /** The margin of ability over difficulty at which an attempt teaches most. */
  bestMargin = 0.5;
  /** The same for all other events. */
  bestAidedMargin = 0;
  /** How fast learning falls away on either side of that margin. */
  narrowness = 0.1;
  /** How fast it falls with each doubling of the times that the item has been seen. */
  staleness = 0;
  /** How fast it falls with each event on the skill in this session. */
  massing = 0;
  /** How fast it falls with each event on the skill, ever. */
  saturation = 0;
  /** How fast it rises with ability, as when a skill needs a foundation. */
  readiness = 0;
}

/**
 * rate × exp(readiness · ability − narrowness · (margin − best)² − staleness · exposure), where
 * `exposure` is log₂(1 + times seen). Far values are held in, as the log says little about them.
 */
export function freshLearning(
  curve: LearningCurve,
  kind: number,
  ability: number,
  difficulty: number,
  exposure: number,
): number {
  let rate = kind === kinds.attempt ? curve.attemptRate : curve.hintedRate;
  if (kind === kinds.example) rate = curve.exampleRate;
  if (kind === kinds.instruction) rate = curve.instructionRate;
  if (rate === 0) return 0;
  const best = kind === kinds.attempt ? curve.bestMargin : curve.bestAidedMargin;
  const miss = ability - difficulty - best;
  const foundation = curve.readiness * Math.max(-2, Math.min(2, ability));
  return rate * Math.exp(foundation - curve.narrowness * miss * miss - curve.staleness * exposure);
}

/** The share of {@link freshLearning} that is left after earlier events on the skill. */
export function freshness(curve: LearningCurve, inSession: number, ever: number): number {
  return 1 / (1 + curve.massing * inSession + curve.saturation * ever);
}
