import type { Check, Diagnostics, WeightSummary } from "../result.ts";
import type { Profile } from "../sums/profile.ts";

/** What makes evidence adequate. `pnpm bench ope-coverage` tests these against known values. */
export const thresholds = {
  learners: 50,
  ess: 30,

  /** Beyond this, the state is taken to be insufficient. */
  sufficiencyZ: 2.5,
  unsupportedMass: 0.01,
  /** A mean weight fails if it is both this many standard errors and this far from 1. */
  meanWeightZ: 3,
  meanWeightGap: { logged: 0.02, estimated: 0.1 },
  /** Likewise for an action's reweighted share, against its share under the target. */
  propensityZ: 5,
  propensityGap: { logged: 0.01, estimated: 0.05 },
  horizonCoverage: 0.9,
} as const;

export type Source = "logged" | "estimated";

/** What an estimator's weights are like. */
export interface WeightEvidence {
  learners: number;
  ess: number;
  meanWeight: number;
  meanWeightError: number;
}

/** Three significant digits, for a message. */
export function rounded(value: number): string {
  return String(Number(value.toPrecision(3)));
}

export function percent(share: number): string {
  return `${rounded(100 * share)}%`;
}

function check(name: Check["name"], passed: boolean, found: string, failure: string): Check {
  return { name, passed, message: passed ? `${found}.` : failure };
}

export function weightChecks(evidence: WeightEvidence, source: Source): Check[] {
  const { learners, ess, meanWeight, meanWeightError } = evidence;
  const count = `${learners} ${learners === 1 ? "learner was" : "learners were"} evaluated`;
  const size = `The effective sample size is ${ess < 2 ? "under 2" : rounded(ess)} learners`;
  const mean = `The mean importance weight is ${rounded(meanWeight)}`;
  const allowed = Math.max(
    thresholds.meanWeightZ * meanWeightError || 0,
    thresholds.meanWeightGap[source],
  );
  return [
    check(
      "learners",
      learners >= thresholds.learners,
      count,
      `Too few learners: ${count}, and a verdict needs ${thresholds.learners}.`,
    ),
    check(
      "overlap",
      ess >= thresholds.ess,
      size,
      ess === 0
        ? "No overlap: no logged episode is one that the target policy could have produced. Log with more exploration, or evaluate a policy closer to the logging one."
        : `Too little overlap. ${size}, and a verdict needs ${thresholds.ess}. Log more learners or with more exploration, or evaluate a policy closer to the logging one.`,
    ),
    check(
      "mean-weight",
      Math.abs(meanWeight - 1) <= allowed,
      mean,
      `${mean}, and should be near 1. Either the log lacks overlap with much of what the target policy does, or the propensities are wrong.`,
    ),
  ];
}

/**
 * In a course taken in one fixed order, estimated propensities make choices look open that never
 * were. Products of ratios then average well under 1. State ratios hide that, so their estimate must
 * not stand where the products are numerous enough to show it.
 */
export function openChoicesCheck(
  { meanWeight, learnerEss }: WeightSummary,
  learners: number,
): Check {
  const mean = meanWeight ?? Infinity;
  const error = mean * Math.sqrt(Math.max(0, 1 / learnerEss - 1 / learners));
  const allowed = Math.max(thresholds.meanWeightGap.estimated, thresholds.meanWeightZ * error || 0);
  return check(
    "open-choices",
    learnerEss < thresholds.ess || 1 - mean <= allowed,
    "Nothing shows that the target policy makes choices that were never open",
    `The mean importance weight is ${rounded(mean)}, and should be near 1: the policy makes choices that the platform never had open, as in a course taken in one fixed order. Log the platform's own action and propensity, with some exploration.`,
  );
}

/** The checks that hold for every estimator alike. */
export function logChecks(
  { unsupportedMass, propensityCheck }: Pick<Diagnostics, "unsupportedMass" | "propensityCheck">,
  { least, most }: Profile["returns"],
  source: Source,
): Check[] {
  const { action, targetShare, weightedShare, z } = propensityCheck;
  const unsupported = `${percent(unsupportedMass)} of the target policy's choices`;
  const remedy =
    weightedShare < targetShare
      ? "Either the logging policy seldom or never takes it in some states where the target does, or a rule overrode the choice after its probability was logged"
      : "Log the probability after every rule that can override the choice";
  return [
    check(
      "support",
      unsupportedMass < thresholds.unsupportedMass,
      `${unsupported} are unsupported`,
      `No overlap for ${unsupported}: the logging policy does not take those actions. Log with some exploration of them, or remove them from the target policy.`,
    ),
    check(
      "propensities",
      Math.abs(z) < thresholds.propensityZ ||
        Math.abs(weightedShare - targetShare) < thresholds.propensityGap[source],
      "The propensities agree with the logged actions",
      `The propensities do not match the logged actions: reweighted, action ${JSON.stringify(action)} makes up ${percent(weightedShare)} of decisions, where the target policy gives it ${percent(targetShare)}. ${remedy}.`,
    ),
    check(
      "variation",
      most - least > 1e-10 * Math.max(Math.abs(least), Math.abs(most)),
      "Returns vary between episodes",
      "Every episode has the same return, so the log cannot tell policies apart. Check the reward, or log until it varies.",
    ),
  ];
}

export function allPassed(checks: readonly Check[]): boolean {
  return checks.every((item) => item.passed);
}
