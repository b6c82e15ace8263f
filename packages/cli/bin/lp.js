#!/usr/bin/env node
import { existsSync } from "node:fs";

// #main is set by the nearest package.json: this package's, or the root's when installed from git.
if (existsSync(new URL(import.meta.resolve("#main")))) {
  await import("#main");
} else {
  console.error("lp: this checkout is not built yet. Run `pnpm build`, then try again.");
  process.exitCode = 1;
}
