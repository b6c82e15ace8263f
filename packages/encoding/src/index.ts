export { cleanEvents, type EventLog, type EventSummary } from "./clean.ts";
export { eventColumns, splitSkills } from "./columns.ts";
export { parts, type SplitOptions, splitLearners } from "./split.ts";
