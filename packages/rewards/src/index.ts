export {
  type ComposeOptions,
  composeReward,
  type ItemizedReward,
  type Reward,
  type RewardTerm,
} from "./compose.ts";
