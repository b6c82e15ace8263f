export * from "./events/index.ts";
export * from "./offline/index.ts";
export * from "./paths/index.ts";
