export * from "./agent/index.ts";
export { encoderConfig, type PathsConfig, pathsConfig } from "./config.ts";
export { judgePathModel } from "./judge-model.ts";
export type { PathSettings } from "./settings.ts";
export { type PathsOptions, trainPaths } from "./train.ts";
export { type PathDecision, type PathModel, PathTutor } from "./tutor.ts";
export type { PathVerdict } from "./verdict.ts";
