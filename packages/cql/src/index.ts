export { ClonedPolicy, type SavedClone } from "./cloned-policy.ts";
export { type CloningOptions, cloneBehavior } from "./cloning.ts";
export {
  type Assessment,
  type Decisions,
  type Improvement,
  improve,
  sharpnessFor,
} from "./improve.ts";
export { CqlPolicy, type SavedCql } from "./policy.ts";
export { type NeuralRegressorOptions, neuralRegressor } from "./regressor.ts";
export { sampleEpisodes } from "./sample.ts";
export { type CqlSettings, cqlSettings } from "./settings.ts";
export { timeLimit } from "./timeless.ts";
export { type CqlOptions, type CqlTraining, type TrainingPoint, trainCql } from "./train.ts";
