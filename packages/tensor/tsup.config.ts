import { defineConfig } from "tsup";
import { library } from "../../tsup.base.ts";

export default defineConfig({
  ...library,
  esbuildOptions(options, { format }) {
    // Optional backends are looked for from this file's place, which CJS knows by another name.
    if (format === "cjs") options.define = { ...options.define, "import.meta.url": "__filename" };
  },
});
