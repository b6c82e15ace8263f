export { Adam, type AdamOptions, type AdamSettings, type AdamState } from "./adam.ts";
export {
  type BackendChoice,
  type BackendName,
  type BackendOptions,
  useBackend,
} from "./backend.ts";
export { type Compiled, compile } from "./compile.ts";
export { BackendError } from "./errors.ts";
export * as init from "./init.ts";
export { type Input, toTensor } from "./input.ts";
export { maskedLogSoftmax, pick } from "./ops/choices.ts";
export { type Activation, dense } from "./ops/dense.ts";
export { assign, stopGradient } from "./ops/fused.ts";
export { type GruOptions, gru } from "./ops/gru.ts";
export { dotRows, gatherRows, sumRows } from "./ops/rows.ts";
export { type Losses, type ParameterSpec, Parameters } from "./parameters.ts";
export { type BackendReport, surveyBackends } from "./survey.ts";
export { tf } from "./tf.ts";
