export type * from "./paths/data.ts";
