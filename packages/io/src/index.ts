export { type BatchOptions, type LogFiles, withLogFiles } from "./batches.ts";
export { type Log, type LogOptions, readLog } from "./log.ts";
export { limits, type ReadOptions } from "./options.ts";
export type { Reading } from "./source.ts";
export {
  readCatalog,
  readPrerequisites,
  readStates,
  type States,
  type StatesOptions,
} from "./tables.ts";
