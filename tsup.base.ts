import type { Options } from "tsup";

/** How every library here is built: ESM, CJS and types from one entry. */
export const library: Options = {
  entry: ["src/index.ts"],
  format: ["esm", "cjs"],
  target: "es2022",
  dts: true,
  clean: true,
};
