export { loadModel, type SavedModel, saveModel } from "./model-files.ts";
