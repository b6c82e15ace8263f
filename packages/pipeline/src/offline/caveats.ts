import type { Assumption, Evaluation } from "@lp/ope";
import type { StateEncoding } from "./features.ts";

const itemRule: Assumption = {
  name: "item-rule",
  description:
    "The actions were derived from the log. The result assumes that, within an action, the model picks items as the platform did; where it picks them less well, the gain is smaller.",
};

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

/** Adds what an evaluation takes on trust because of how its log was encoded. */
export function withCaveats(evaluation: Evaluation, encoding: StateEncoding): Evaluation {
  if (!isDerived(encoding)) return evaluation;
  // Derived actions have no logged propensities, so the verdict is already at most a trial.
  const { assumptions, reasons } = evaluation;
  return {
    ...evaluation,
    assumptions: [...assumptions, itemRule],
    reasons: [...reasons, itemRule.description],
  };
}

/** What a reader should know about the reward, if anything. */
export function rewardNotice(encoding: StateEncoding): string | undefined {
  if (encoding.kind !== "events" || encoding.model.encoder.ability.attemptRate === 0)
    return undefined;
  return "The reward credits the learning that this log's answers show each kind of event to give, which is a fitted model. Confirm a gain in learning by an independent test.";
}

/** An evaluation counts the learners that it lacks, but only `testShare` of any new ones reach it. */
export function inTermsOfWholeLog(evaluation: Evaluation, testShare: number): Evaluation {
  const { moreLearnersNeeded: lacking, reasons } = evaluation;
  if (lacking === null) return evaluation;
  const moreLearnersNeeded = Number(Math.ceil(lacking / testShare).toPrecision(2));
  const reworded = reasons.map((reason) =>
    reason.replace(`${lacking} more learners`, `${moreLearnersNeeded} more learners in the log`),
  );
  return { ...evaluation, moreLearnersNeeded, reasons: reworded };
}
