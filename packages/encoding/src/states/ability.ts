import { kinds } from "./actions.ts";
import { freshLearning, freshness, LearningCurve } from "./learning.ts";

/**
 * How answers depend on ability, and how ability moves, in logits unless said. The values here are
 * the means of the priors, on which a small log falls back.
 */
export class AbilityParameters extends LearningCurve {
  /** Of the general aptitude, between learners. */
  aptitudeVariance = 0.7;
  /** Of one skill's starting ability, around the learner's aptitude. */
  skillVariance = 0.4;
  /** The variance that each event adds. It keeps the Elo step from shrinking to nothing. */
  volatility = 0.03;
  /** The chance of a right answer with no ability at all. */
  guess = 0.1;
  /** The chance of a wrong answer despite full ability. */
  slip = 0.02;
  /** How fast an unpractised skill returns to the learner's aptitude, per day. */
  forgetting = 0.01;
  /** How much easier an item is for each doubling of the times that it has been seen. */
  seenBonus = 0;
  /** How much easier again if that was in this session. */
  sessionBonus = 0;
  /** How much easier an item is with a hint that the platform gave, and with one asked for. */
  hintedBonus = 0.5;
  askedBonus = 0;
  /** What asking for a hint tells of ability, for each unit of its variance. */
  hintSignal = 0;
  /** The share of attempts at which a hint is asked for. */
  askRate = 0;
}

/** A copy for hot loops. Plain objects come in many layouts, which makes each read much slower. */
export function withFixedLayout(model: AbilityParameters): AbilityParameters {
  return Object.assign(new AbilityParameters(), model);
}

/** A Gaussian belief about the general aptitude g, which all of a learner's skills share. */
export interface Aptitude {
  mean: number;
  variance: number;
}

/** A belief about one skill's ability θ given g: θ | g ~ N(offset + loading · g, variance). */
export interface SkillBelief {
  offset: number;
  loading: number;
  variance: number;
  /** Learning in this session that is to be credited at the skill's next unaided answer. */
  untested: number;
  /** Events on this skill so far, and those of them in this session. */
  practice: number;
  sessionPractice: number;
  /** The learner's clock, in hours, when the belief was last brought up to date. */
  clock: number;
}

/** One event, as the estimate of ability needs it. */
export interface Evidence {
  difficulty: number;
  /** log₂(1 + the times that the learner has seen the item). */
  exposure: number;
  seenInSession: boolean;
  /** `NaN` where there was no answer, or it was a retry. */
  outcome: number;
  /** As in `kinds`, except that a retry is `hinted`, and an attempt with hints a `hint`. */
  kind: number;
  clock: number;
}

/** What was predicted for an event before its outcome was read. */
export interface Forecast {
  expected: number;
  /** The derivative of `expected` with respect to ability. */
  slope: number;
  /** The learning credited to this event; 0 unless it is an observed, unaided answer. */
  taught: number;
}

/** The share of what is known about a skill that still holds at `clock`. */
export function retention(model: AbilityParameters, belief: SkillBelief, clock: number): number {
  return belief.clock === clock ? 1 : Math.exp((model.forgetting * (belief.clock - clock)) / 24);
}

/** The estimated ability on a skill, of which the share `kept` has not been forgotten. */
export function abilityOf(aptitude: Aptitude, belief: SkillBelief, kept = 1): number {
  return kept * (belief.offset + belief.loading * aptitude.mean) + (1 - kept) * aptitude.mean;
}

/**
 * Predicts an event into `forecast`, then updates the beliefs by it. This is Elo's rule,
 * θ ← θ + K (outcome − prediction), with K set by what is still unknown, as in a Kalman filter:
 * a fixed K lags behind a new learner, and a policy could farm that lag. The prediction is
 * guess + (1 − guess − slip) σ(θ − difficulty), where θ is the mean over the item's `skills`.
 * Last, θ rises by what such an event usually teaches.
 */
export function absorb(
  model: AbilityParameters,
  aptitude: Aptitude,
  skills: readonly SkillBelief[],
  evidence: Evidence,
  forecast: Forecast,
): void {
  const share = 1 / skills.length;
  let ability = 0;
  let loading = 0;
  let ownVariance = 0;
  for (const belief of skills) {
    if (belief.clock !== evidence.clock) age(model, belief, evidence.clock);
    ability += share * abilityOf(aptitude, belief);
    loading += share * belief.loading;
    ownVariance += share * share * belief.variance;
  }
  const { difficulty, exposure, outcome, kind } = evidence;
  let bonus = model.seenBonus * exposure + (evidence.seenInSession ? model.sessionBonus : 0);
  if (kind === kinds.hinted) bonus += model.hintedBonus;
  if (kind === kinds.hint) bonus += model.askedBonus;
  // Many platforms mark an answer wrong once a hint was asked for, so no luck is assumed there.
  const guess = kind === kinds.hint ? 0 : model.guess;

  // MacKay's approximation to the mean of a logistic function of a Gaussian.
  const sharedVariance = loading * loading * aptitude.variance;
  const flattening = 1 / Math.sqrt(1 + (Math.PI / 8) * (sharedVariance + ownVariance));
  const logit = Math.max(-12, Math.min(12, flattening * (ability + bonus - difficulty)));
  const range = 1 - guess - model.slip;
  const known = 1 / (1 + Math.exp(-logit));
  const expected = guess + range * known;
  const slope = range * known * (1 - known) * flattening;
  forecast.expected = expected;
  forecast.slope = slope;
  forecast.taught = 0;

  // Aided answers earn nothing, but they are read: the platform reacts to them, and what they tell
  // of ability would otherwise be put down to whatever it served next.
  const answered = !Number.isNaN(outcome);
  if (answered) {
    const surprise = outcome - expected;
    const noise = expected * (1 - expected);
    const stepPerVariance = (share * slope) / (noise - slope * slope * sharedVariance);
    for (const belief of skills) {
      const step = stepPerVariance * belief.variance;
      belief.offset += step * (surprise + slope * loading * aptitude.mean);
      belief.loading -= step * slope * loading;
      belief.variance -= step * slope * share * belief.variance;
    }
    const covariance = slope * loading * aptitude.variance;
    aptitude.mean += (covariance / noise) * surprise;
    aptitude.variance -= (covariance / noise) * covariance;
  }

  // An answer that was all but certain tests nothing, so items far too easy or hard get no credit.
  const power = 4 * known * (1 - known);
  // Not asking for a hint is evidence too. Left out, it would be taken for learning from the attempt.
  const couldAsk = kind === kinds.attempt || kind === kinds.hint;
  const asked = Number(kind === kinds.hint);
  const signal = couldAsk ? share * model.hintSignal * (asked - model.askRate) : 0;
  const fresh = share * freshLearning(model, kind, ability, difficulty, exposure);
  for (const belief of skills) {
    const learning = fresh * freshness(model, belief.sessionPractice++, belief.practice++);
    belief.offset += learning + signal * belief.variance;
    belief.variance += model.volatility;
    if (answered && kind === kinds.attempt) {
      forecast.taught += power * (belief.untested + creditAtOnce * learning);
      belief.untested = (1 - creditAtOnce) * learning;
    } else belief.untested += learning;
  }
}

/**
 * The share of an attempt's own learning that is credited before the next answer can dispute it.
 * With all of it, a policy hops between skills so that nothing is ever tested; with none, it
 * lingers on one, since moving on would forfeit the credit.
 */
const creditAtOnce = 0.5;

/** Carries a belief into a later session. */
function age(model: AbilityParameters, belief: SkillBelief, clock: number): void {
  const kept = retention(model, belief, clock);
  belief.offset *= kept;
  belief.loading = 1 - kept * (1 - belief.loading);
  belief.variance = kept * kept * belief.variance + (1 - kept * kept) * model.skillVariance;
  // What earlier sessions taught is prior ability now: testing it again is no gain.
  belief.untested = 0;
  belief.sessionPractice = 0;
  belief.clock = clock;
}
