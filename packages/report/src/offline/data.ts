import type { Estimate, Evaluation } from "@lp/ope";

/** Everything that the offline report shows. `report.json` holds the same. */
export interface OfflineReport extends Evaluation {
  log: LogFacts;
  policy: PolicyFacts;
  /** Validation learners' results for each boldness that was tried. */
  selection: BoldnessTrial[];
  /** In standard deviations of the reward. */
  training: { step: number; bellmanError: number; penalty: number; value: number }[];
  /** Test learners by what was known of them before the episode; empty where nothing was. */
  groups: LearnerGroup[];
  /** Baselines and ablations on the same test learners, where they were asked for. */
  comparisons: Comparison[];
  /** What was assumed about the data. */
  notices: string[];
}

/** The log that a policy was trained and judged on. */
export interface LogFacts {
  file?: string;
  learners: { train: number; validation: number; test: number };
  episodes: number;
  decisions: number;
  propensities: "logged" | "estimated";
}

/** How a trained policy chooses, beside the logging policy. */
export interface PolicyFacts {
  /** How far the policy moves from the logging policy (0) toward the greedy one (1). */
  boldness: number;
  /** Each action's mean probability in the test learners' states. */
  actions: { name: string; logging: number; learned: number }[];
  /** Sentences on where the policy differs most from the logging policy. */
  account: string[];
  safety: Safety;
  /** A sample of states' highest-valued actions, for the plot of support against uncertainty. */
  favourites: { support: number; uncertainty: number; pruned: boolean }[];
  uncertaintyThreshold: number;
}

/** The offline paper's Table 7, as means over states and over the policy's choices in them. */
export interface Safety {
  /** The logging policy's probability of the chosen action. */
  meanSupport: number;
  /** Chosen actions whose support is below 0.12. */
  lowSupportRate: number;
  /** Chosen actions whose uncertainty is above 0.42. */
  highUncertaintyRate: number;
  prunedRate: number;
  fallbackRate: number;
}

/** What one amount of boldness gave on the validation learners. */
export interface BoldnessTrial {
  boldness: number;
  improvement: Estimate;
  adequate: boolean;
}

/** Learners who were alike before their episode, and what the new policy does for them. */
export interface LearnerGroup {
  /** Such as "low mastery, high engagement". */
  name: string;
  /** Its level on each axis, such as ["low mastery", "high engagement"]. */
  levels: string[];
  /** Of the test episodes. */
  share: number;
  improvement?: Estimate;
  /** Validation learners showed that the new policy was likely to harm it. */
  keepsOldPolicy: boolean;
}

/** One policy among those that were judged on the same test learners. */
export interface Comparison {
  name: string;
  kind: "baseline" | "ablation" | "learned";
  evaluation: Evaluation;
  safety: Safety;
}
