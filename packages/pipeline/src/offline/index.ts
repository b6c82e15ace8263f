export { type Batches, evaluateModelInBatches, mergeSums, sumBatches } from "./batches.ts";
export { heldToLearning } from "./caveats.ts";
export {
  checkOfflineConfig,
  type OfflineConfig,
  type OfflineSettings,
  offlineConfig,
} from "./config.ts";
export type { LogSource, OfflineOptions } from "./dataset.ts";
export { evaluateLog, evaluateModel } from "./evaluate.ts";
export { type OfflineModel, OfflinePolicy } from "./model.ts";
export { type OfflineTraining, type TrainingOptions, trainOffline } from "./train.ts";
export { bestTrial, type TuningOptions, type TuningTrial, tuneOffline } from "./tune.ts";
