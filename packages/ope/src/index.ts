export { isLpError, LogError, LpError, OptionError } from "@lp/core";
export { Accumulator, type SavedAccumulator } from "./accumulator.ts";
export { comparePolicies, type NamedTarget, type PolicyComparison } from "./compare.ts";
export { type ReturnDistribution, returnDistributions } from "./estimators/distribution.ts";
export { type MagicResult, magic } from "./estimators/magic.ts";
export { type TemperOptions, temperedEstimates } from "./estimators/tempered.ts";
export {
  checkEvaluateOptions,
  type EvaluateOptions,
  evaluate,
  evaluator,
  type Target,
} from "./evaluate.ts";
export {
  type BoundOptions,
  closedFormInterval,
  episodeTerms,
  type MeanEstimator,
} from "./inference/bounds.ts";
export { ConfidenceSequence, type Interval, type SequenceOptions } from "./inference/sequence.ts";
export { chooseHorizon } from "./log/horizon.ts";
export type { Episode, EvaluationLog, LogInput, PolicyFunction, Step } from "./log/input.ts";
export { type Calibration, calibrationOf } from "./models/calibration.ts";
export type { FoldOptions } from "./models/folds.ts";
export { crossFitQ, type FqeOptions, prepareQ, type QFitter } from "./models/fqe.ts";
export {
  type CrossFittedPropensities,
  crossFitPropensities,
  fitPropensities,
  type PropensityOptions,
} from "./models/propensity.ts";
export { PropensityModel, type SavedPropensities } from "./models/propensity-model.ts";
export type { QModel } from "./models/q-model.ts";
export {
  type Fit,
  linearRegressor,
  type Predict,
  type RegressionData,
  type Regressor,
} from "./models/regressor.ts";
export type { States } from "./models/states.ts";
export type { InferenceOptions, ReturnOptions } from "./options.ts";
export type * from "./result.ts";
