/** A mean with its 95% interval. */
export interface PathEstimate {
  value: number;
  lower: number;
  upper: number;
}

/** A skill's mastery now, and as it is expected to be at the end of a path. Both run from 0 to 1. */
export interface SkillProgress {
  skill: string;
  mastery: number;
  expectedMastery: number;
  /** How many of the learner's answers bear on it. With none, `mastery` is inferred. */
  answers: number;
}

/** One step of a planned path. Mastery is the mean over the item's skills. */
export interface PlannedStep {
  item: string;
  title?: string;
  skills: readonly string[];
  reason: string;
  /** The expected outcome, from 0 to 1. */
  success: number;
  mastery: number;
  expectedMastery: number;
}

/** A learner's next steps, if each goes as expected. */
export interface PathPlan {
  /** How many events are known of the learner. */
  events: number;
  /** Skills to reach; empty for all of them. */
  goal: readonly string[];
  /** `complete` if the goal is met after the steps, `blocked` if no item is open. */
  status: "learning" | "complete" | "blocked";
  steps: PlannedStep[];
  /** The goal's skills and all their prerequisites, prerequisites first. */
  skills: SkillProgress[];
}

/** What a separately fitted model expects the policy to teach, beside what the log taught. */
export interface PathJudgement {
  learners: number;
  /** Items in a compared path, on average. */
  steps: number;
  /** Mastery gained over a path: eq. 16, summed. */
  policy: PathEstimate;
  logged: PathEstimate;
  improvement: PathEstimate;
  /** The mean expected outcome of the items on each side. */
  success: { policy: number; logged: number };
  /** The logits that an ideal item adds to a skill. If its interval holds 0, no learning was seen. */
  learningRate: PathEstimate;
}

/** All that the report on a path policy shows. It names no learner. */
export interface PathsReportData {
  kind: "paths";
  verdict: "trial" | "keep" | "inconclusive";
  /** In sentences; the first is the main one. */
  reasons: string[];
  assumptions: string[];
  notices: string[];
  log: { events: number; learners: number; items: number; skills: number };
  /** Left out where there were too few learners to set any aside. */
  judgement?: PathJudgement;
  /** How well the judge's learners' answers were predicted. */
  tracing?: {
    answers: number;
    auc: number | null;
    logLoss: number;
    calibrationError: number;
    calibration: { answers: number; predicted: number; observed: number }[];
  };
  /** Of the logged events that were read, those whose item was a candidate, and so was imitated. */
  cloning: { events: number; cloned: number };
  curves: {
    /** On validation learners. Step 0 is the knowledge model alone. */
    encoder: readonly { step: number; logLoss: number }[];
    policy: readonly {
      steps: number;
      meanReward: number;
      kl: number;
      clipFraction: number;
      entropy: number;
      explainedVariance: number;
    }[];
  };
  graph: {
    prerequisites: readonly { prerequisite: string; skill: string }[];
    masteredAt: number;
    unlockAt: number;
  };
  /** Such as "A new learner". Each plan's `skills` cover the whole graph. */
  examples: { title: string; plan: PathPlan }[];
  seed: number;
}
