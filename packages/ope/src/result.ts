/**
 * A number with its confidence interval. A field is `null` where the data cannot define it: the
 * value of a self-normalized estimator with no overlap, or the interval from a single learner.
 */
export interface Estimate {
  value: number | null;
  lower: number | null;
  upper: number | null;
}

/** The target policy's mean discounted return. Without `q`, `dm` is undefined and Q counts as 0. */
export interface Estimates {
  /** Per-decision importance sampling. */
  ips: Estimate;
  /** Per-decision importance sampling, self-normalized at each step. */
  snips: Estimate;
  /** The direct method. Its interval leaves out the value model's own error. */
  dm: Estimate;
  /** Per-decision doubly robust. */
  dr: Estimate;
  /** Per-decision doubly robust, self-normalized at each step. */
  wdr: Estimate;
  trajectoryIps: Estimate;
  trajectorySnips: Estimate;
  trajectoryDr: Estimate;
  /** Doubly robust with state-distribution ratios. Needs states, `q` and a horizon above 1. */
  marginalDr?: Estimate;
}

/** What to do: roll the policy out, try it on a share of learners, keep the old one, or log more. */
export type Verdict = "deploy" | "trial" | "keep" | "inconclusive";

/** Something that the result takes on trust. Any assumption rules out `deploy`. */
export interface Assumption {
  name: "estimated-propensities" | "sufficient-state" | "short-horizon" | "item-rule";
  description: string;
}

/** One condition for the evidence to be adequate. */
export interface Check {
  name:
    | "learners"
    | "overlap"
    | "mean-weight"
    | "support"
    | "propensities"
    | "variation"
    | "open-choices";
  passed: boolean;
  /** What was found and, if the check failed, what data would mend it. */
  message: string;
}

/** Unclipped weights, as products of the first `horizon` ratios. `null` is too large to hold. */
export interface WeightSummary {
  horizon: number;
  /** (Σw)² / Σw² over episodes. */
  ess: number;
  /** The same over learners' summed weights; to within about 3% where they have many episodes. */
  learnerEss: number;
  /**
   * The ESS that each step's own ratios predict, were steps independent. Unlike `ess`, it is not
   * flattered when a rare large weight happens to be missing from the log.
   */
  expectedEss: number;
  meanWeight: number | null;
  maxWeight: number | null;
  /** The ESS and the maximum of this step's own ratios. */
  stepEss: number;
  maxRatio: number;
}

/** How the state-distribution ratios behaved, and whether the state looks sufficient. */
export interface MarginalDiagnostics {
  /** ESS of learners' summed, discounted weights. */
  learnerEss: number;
  /** The ESS of the thinnest step that matters. */
  smallestStepEss: number;
  meanWeight: number;
  /** With discrete states, the share of the target's decisions that rest on `q` alone. */
  unvisitedShare: number;
  /** How often in an episode the target can expect to reach what the log never shows. */
  stepsBeyondLog: number;
  /** To first order, what `marginalDr` misses because the state forgets earlier actions. */
  hiddenEffect: Estimate;
  /** A z-score for earlier surprises predicting later ones, which a sufficient state rules out. */
  memory: number;
  /** If not, `marginalDr`'s interval is widened to allow for `hiddenEffect`. */
  stateLooksSufficient: boolean;
}

/** The weights' figures are those of whole episodes, up to the horizon. */
export interface Diagnostics extends Omit<WeightSummary, "horizon" | "stepEss"> {
  learners: number;
  episodes: number;
  /** Decisions within the horizon. */
  steps: number;
  /** The share of episodes that the log cut off. Their last logged step counts as their end. */
  cutOffShare: number;
  /** The share of logged discounted steps that lie within the horizon. */
  horizonCoverage: number;
  returnDeviation: number;
  zeroWeights: number;
  /** Quantiles of the weights, to within 10%, and the share of all weight in the top 1%. */
  weightTail: { median: number; p90: number; p99: number; topShare: number };
  weightsByHorizon: WeightSummary[];
  /** The share of the target's probability on actions that the logging policy does not take. */
  unsupportedMass: number;
  /** Reweighted, each action should be as common as the target makes it. This is the worst one. */
  propensityCheck: { action: string; targetShare: number; weightedShare: number; z: number };
  /** The range of the estimates in return deviations, and a paired z-score for `wdr` − `snips`. */
  disagreement: { spread: number; z: number };
  marginal?: MarginalDiagnostics;
  /** For the recommended estimator. */
  checks: Check[];
}

/** The improvement over the first `horizon` steps, from products of ratios alone. */
export interface HorizonResult {
  horizon: number;
  improvement: Estimate;
  /** Whether enough learners carry the weight for the interval to be believed. */
  adequate: boolean;
}

/** The result for the episodes with one label. Its interval is not corrected for multiplicity. */
export interface StratumResult {
  stratum: string;
  learners: number;
  episodes: number;
  baseline: Estimate;
  improvement: Estimate;
  adequate: boolean;
}

/** What hidden confounding could do to the improvement. */
export interface Sensitivity {
  /**
   * What the bounds allow for: `any` hidden cause, or, beside `marginalDr`, a `momentary` one that
   * acts on later steps only through the state. The second kind is exact to first order in Γ − 1.
   */
  confounder: "any" | "momentary";
  /** The Γ, up to 100, past which the lower bound reaches 0. Null if it is not above 0 at Γ = 1. */
  erasedAt: number | null;
  /** The improvement's interval if a hidden cause changes each action's odds by up to Γ. */
  bounds: { strength: number; lower: number | null; upper: number | null }[];
}

/** What {@link evaluate} finds: plain data that survives `JSON.stringify`. */
export interface Evaluation {
  verdict: Verdict;
  /** Why, in sentences; the first is the main one. */
  reasons: string[];
  assumptions: Assumption[];
  /** Whether every one of `diagnostics.checks` passed. If not, the intervals may mislead. */
  adequate: boolean;
  /** The estimator behind `improvement`. */
  recommended: "wdr" | "snips" | "marginalDr";
  /** Target minus logging policy, paired by learner. */
  improvement: Estimate;
  /** The improvement over its standard error (Hery and Wawolangi, eq. 5): not an effect size. */
  zScore: number | null;
  /** The smallest gain that counts as worthwhile. */
  worthwhileGain: number;
  /** Roughly how many more learners would settle an inconclusive result, if more would. */
  moreLearnersNeeded: number | null;
  /** The logging policy's mean discounted return. */
  baseline: Estimate;
  estimates: Estimates;
  /** Each estimate minus the baseline, paired by learner. */
  improvements: Estimates;
  /** At most 50 horizons, ending with the full one. */
  byHorizon: HorizonResult[];
  byStratum: StratumResult[];
  /** With the `sensitivity` option. */
  sensitivity?: Sensitivity;
  horizon: number;
  gamma: number;
  confidence: number;
  diagnostics: Diagnostics;
}
