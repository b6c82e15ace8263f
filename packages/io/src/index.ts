export { type BatchOptions, type LogFiles, withLogFiles } from "./batches.ts";
export { type Log, readLog } from "./log.ts";
export { type LogOptions, limits, type ReadOptions } from "./options.ts";
export type { Reading } from "./source.ts";
export {
  readCatalog,
  readPrerequisites,
  readStates,
  type States,
  type StatesOptions,
} from "./tables.ts";
