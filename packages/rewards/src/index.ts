export {
  type ComposeOptions,
  composeReward,
  type ItemizedReward,
  type Reward,
  type RewardTerm,
} from "./compose.ts";
export {
  correctnessGain,
  difficultyAlignment,
  type LearningRewardOptions,
  latency,
  learningReward,
  persistence,
} from "./learning.ts";
export {
  defaultPathWeights,
  type PathStep,
  type PathWeights,
  pathReturn,
  pathReward,
} from "./paths/reward.ts";
export { type LoadSignals, learningLoad, masteryGain } from "./paths/signals.ts";
