export {
  type DescribedItem,
  type EncoderOptions,
  type SavedEncoder,
  StateEncoder,
} from "./encoder.ts";
export type { Forecast } from "./knowledge/belief.ts";
export type { Dynamics } from "./knowledge/dynamics.ts";
export type { KnowledgeOptions, SavedKnowledge } from "./knowledge/fit.ts";
export {
  copyKnowledge,
  type Knowledge,
  KnowledgeModel,
  type Observed,
} from "./knowledge/model.ts";
export { type Matching, matchingScore } from "./matching.ts";
export { copyMemory, type Memory } from "./memory.ts";
export { type CalibrationBin, type PredictionQuality, predictionQuality } from "./metrics.ts";
export { type Course, listItems, type Resource } from "./resources.ts";
export { type Architecture, architectureOf, type Training, trainingOf } from "./settings.ts";
export { holdOutFifth, type Trace, type TraceOptions, traceKnowledge } from "./trace.ts";
export type { TrainingPoint } from "./train.ts";
