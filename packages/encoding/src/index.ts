export { cleanEvents, type EventLog, type EventSummary } from "./clean.ts";
export { eventColumns, splitSkills } from "./columns.ts";
export { type DecisionOptions, type EncodedDecisions, encodeDecisions } from "./decisions.ts";
export { historyOf, selectEvents, splitInTime } from "./paths/histories.ts";
export {
  addObservation,
  type ObservationWindow,
  type ObservedItem,
  observationNames,
  observationWindow,
  paddedWindow,
} from "./paths/observations.ts";
export {
  fitSignalScale,
  itemSignalMeans,
  type SignalName,
  type SignalScale,
  scaleSignal,
  signalNames,
} from "./paths/signals.ts";
export { applyScaler, fitScaler, type Scaler, unscale } from "./scaler.ts";
export { parts, type SplitOptions, splitLearners, splitShares } from "./split.ts";
export { actionNames, type EventKind, eventKinds, kindOfWord } from "./states/actions.ts";
export { type EncodeOptions, encodeSessions, type SessionSummary } from "./states/encode.ts";
export type { EventEncoding } from "./states/encoding.ts";
export { featureIndex, featureValue, type StateFeature, stateFeatures } from "./states/features.ts";
export { type FitOptions, fitEncoding } from "./states/fit.ts";
export { type ItemChoice, LiveEncoder, type Occasion, type Situation } from "./states/live.ts";
export type { LearnerMemory } from "./states/memory.ts";
