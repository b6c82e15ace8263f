import { defineConfig } from "vitest/config";

// These need the npm registry and a few minutes, so `pnpm test:install` runs them apart from the rest.
export default defineConfig({
  test: { testTimeout: 900_000, hookTimeout: 300_000, maxConcurrency: 3, reporters: "verbose" },
});
