export { loadModel, saveModel } from "./model-files.ts";
export { type IdentifiedModel, parseModel, type SavedModel, serializeModel } from "./model-text.ts";
export { openTrialRecord, type TrialRecord } from "./trial-record.ts";
