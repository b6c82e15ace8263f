import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

export const bin = fileURLToPath(new URL("../bin/lp.js", import.meta.url));

/** Runs the built command, as a user would, with `input` on its standard input. */
export function pipeToLp(input, ...args) {
  const options = { input, encoding: "utf8", maxBuffer: 2 ** 28 };
  return spawnSync(process.execPath, [bin, ...args], options);
}

export const lp = (...args) => pipeToLp("", ...args);

/** Runs a command that must succeed, and returns what `--json` printed. */
export function lpJson(...args) {
  const { status, stdout, stderr } = lp(...args, "--json");
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** Names files in a folder that is removed after the test file. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "lp-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  return (...names) => join(folder, ...names);
}
