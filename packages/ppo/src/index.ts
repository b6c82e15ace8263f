export {
  ActorCritic,
  type Assessment,
  type Decision,
  type SavedActorCritic,
} from "./actor-critic.ts";
export { generalizedAdvantages, nStepAdvantages, type Transitions } from "./advantages.ts";
export { type CloneOptions, cloneBehavior } from "./clone.ts";
export type { Diagnostics } from "./diagnostics.ts";
export type { BatchedEnvironment, Environments } from "./environments.ts";
export { Episodes } from "./episodes.ts";
export type { Demonstration } from "./logged.ts";
export { nameInputs, type Observation, ObservationTable } from "./observations.ts";
export { type Feedback, type OnlineOptions, type Trajectory, updateOnline } from "./online.ts";
export { type PlayOptions, play } from "./play.ts";
export {
  type CandidateScorerOptions,
  candidateScorer,
  type Field,
  type Perceptron,
  perceptron,
  type Scorer,
  type Tensors,
  type VectorScorerOptions,
  vectorScorer,
} from "./scorer.ts";
export type { Schedule, UpdateSettings } from "./settings.ts";
export { type Checkpoint, type PpoOptions, type Round, trainPpo } from "./train.ts";
