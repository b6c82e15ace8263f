export * from "./paths/agent/index.ts";
