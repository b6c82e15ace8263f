import type { Assumption, Evaluation } from "@lp/ope";
import type { EventModel } from "../events/prepare.ts";
import type { StateEncoding } from "./features.ts";

const itemRule: Assumption = {
  name: "item-rule",
  description:
    "The actions were derived from the log. The result assumes that, within an action, the model picks items as the platform did; where it picks them less well, the gain is smaller.",
};

const noLearning =
  "The training learners' answers show no clear learning, so a policy could raise the reward only by easier items or longer sessions, and none is recommended. More learners, longer histories or a skills column may show it.";

/**
 * A derived action stands for many items, and the platform chose among them for reasons that the
 * state lacks. On both simulated platforms a plain interval then overstates the gain, and one that
 * allows for hidden causes of this strength holds the truth.
 */
const derivedConfounding = 1.1;

function isDerived(encoding: StateEncoding): boolean {
  return encoding.kind === "events" && encoding.model.encoder.actionSource === "derived";
}

/** The Γ that the verdict allows for, unless the settings give one. */
export function defaultConfounding(encoding: StateEncoding): number {
  return isDerived(encoding) ? derivedConfounding : 1;
}

/** Holds an evaluation to what the encoding of its log can bear. */
export function withCaveats(evaluation: Evaluation, encoding: StateEncoding): Evaluation {
  const limited =
    encoding.kind === "events" ? heldToLearning(evaluation, encoding.model) : evaluation;
  if (!isDerived(encoding)) return limited;
  // Derived actions have no logged propensities, so the verdict is already at most a trial.
  return {
    ...limited,
    assumptions: [...limited.assumptions, itemRule],
    reasons: [...limited.reasons, itemRule.description],
  };
}

/**
 * Withholds a verdict in favour where the reward stands for learning and the model's log showed none.
 * With no learning to find, a reward still rises by longer sessions, and by items that are easier
 * than they were fitted to be. Enough learners make either significant, and neither is a gain.
 */
export function heldToLearning<Judged extends Pick<Evaluation, "verdict" | "reasons">>(
  evaluation: Judged,
  { encoder, reward }: EventModel,
): Judged {
  const { verdict, reasons } = evaluation;
  const paysForUnseenLearning = !encoder.showsLearning && reward.weights.correctnessGain > 0;
  if (verdict === "keep" || !paysForUnseenLearning) return evaluation;
  if (verdict === "inconclusive") return { ...evaluation, reasons: [...reasons, noLearning] };
  const found = "The reward is higher, but that does not show that anyone would learn more.";
  return { ...evaluation, verdict: "inconclusive", reasons: [found, noLearning] };
}

/** What a reader should know about the reward, if anything. */
export function rewardNotice(encoding: StateEncoding): string | undefined {
  if (encoding.kind !== "events" || encoding.model.encoder.ability.attemptRate === 0)
    return undefined;
  return "The reward credits the learning that this log's answers show each kind of event to give, which is a fitted model. Confirm a gain in learning by an independent test.";
}
