import type { StepOutcome } from "@lp/core";
import { composeReward, type Reward, type RewardTerm } from "./compose.ts";

/** Elo's K: the logits by which one unit of outcome above the prediction moves ability. */
const eloStep = 0.5;

/**
 * outcome − (expected − taught / K): the step of an Elo estimate, over K, so that gains follow
 * the change in skill and a right answer to an easy item earns almost nothing. Only an observed,
 * unaided answer shows ability, so any other step earns 0.
 *
 * An estimate that ignores `taught` reaches the same sum, but only over the next dozen answers on
 * the skill, and a policy trained on that learns never to move on.
 */
export function correctnessGain({ outcome, expected, taught = 0, aided }: StepOutcome): number {
  if (outcome === undefined || aided) return 0;
  return outcome - Math.max(0, expected - taught / eloStep);
}

/**
 * 1 for going on or 0 for leaving, minus the usual rate of going on; 0 where the log cannot tell.
 * A flat bonus for each step would dwarf the gain, and pay a policy to fill time.
 */
export function persistence({ continued, expectedContinuation }: StepOutcome): number {
  return continued === undefined ? 0 : Number(continued) - expectedContinuation;
}

/** 0 up to twice the usual time on task, falling with its logarithm to −1 at eight times. */
export function latency({ relativeTime = 1 }: StepOutcome): number {
  return Math.max(-1, Math.min(0, (1 - Math.log2(relativeTime)) / 2));
}

/** 1 for an unaided item with a 70% chance of success, falling to −1 at 30 points from that. */
export function difficultyAlignment({ expected, aided }: StepOutcome): number {
  return aided ? 0 : Math.max(-1, 1 - Math.abs(expected - 0.7) / 0.15);
}

const terms = [
  { name: "correctnessGain", weight: 0.7, value: correctnessGain },
  { name: "persistence", weight: 0.3, value: persistence },
  { name: "latency", weight: 0, value: latency },
  { name: "difficultyAlignment", weight: 0, value: difficultyAlignment },
];

/** The options of {@link learningReward}. */
export interface LearningRewardOptions {
  /** By the name of the term. `latency` and `difficultyAlignment` are off until given a weight. */
  weights?: Readonly<Record<string, number | undefined>>;
  /** Terms to add. One with the name of a standard term replaces it. */
  terms?: readonly RewardTerm<StepOutcome>[];
}

/**
 * 0.7 × correctness gain + 0.3 × persistence, in [−1, 1] (Hery & Wawolangi, Table 2 and section
 * 3.2). The paper defines neither term. With the default weights the bounds never clip.
 */
export function learningReward(options: LearningRewardOptions = {}): Reward<StepOutcome> {
  const { weights, terms: own = [] } = options;
  return composeReward([...terms, ...own], { weights, bounds: [-1, 1] });
}
