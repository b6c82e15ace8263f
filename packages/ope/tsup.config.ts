import { defineConfig } from "tsup";
import { library } from "../../tsup.base.ts";

// @lp/core is bundled, code and types, so that this package installs alone.
export default defineConfig({
  ...library,
  noExternal: ["@lp/core"],
  dts: { compilerOptions: { paths: { "@lp/core": ["../core/src/index.ts"] } } },
});
