export { Accumulator, type SavedAccumulator } from "./accumulator.ts";
export { type EvaluateOptions, evaluate } from "./evaluate.ts";
export { chooseHorizon } from "./log/horizon.ts";
export type { Episode, EvaluationLog, LogInput, PolicyFunction, Step } from "./log/input.ts";
export type { InferenceOptions, ReturnOptions } from "./options.ts";
export type * from "./result.ts";
