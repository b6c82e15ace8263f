export * from "./agent/index.ts";
export { encoderConfig, type PathsConfig, pathsConfig } from "./config.ts";
export { type PathsOptions, trainPaths } from "./train.ts";
export { type PathDecision, type PathModel, PathTutor } from "./tutor.ts";
