import { createRequire } from "node:module";
import { defineConfig } from "tsup";
import { library } from "../../tsup.base.ts";

const { resolve } = createRequire(import.meta.url);

export default defineConfig({
  ...library,
  entry: ["src/index.ts", "src/tfjs.ts"],
  dts: { entry: "src/index.ts" },
  esbuildPlugins: [
    {
      name: "quick-start",
      setup(build) {
        // Before an ES module may import CommonJS, Node searches it for the names of its exports.
        // For tfjs that takes three times as long as loading it, so `#tfjs` uses `require` instead.
        build.onResolve({ filter: /^\.\/tfjs\.ts$/ }, () => ({ path: "#tfjs", external: true }));
        build.onResolve({ filter: /^@tensorflow\/tfjs-layers$/ }, () => ({
          path: resolve("@tensorflow/tfjs-core/dist/register_all_gradients.js"),
        }));
      },
    },
  ],
  esbuildOptions(options, { format }) {
    // Optional backends are looked for from this file's place, which CJS knows by another name.
    if (format === "cjs") options.define = { ...options.define, "import.meta.url": "__filename" };
  },
});
