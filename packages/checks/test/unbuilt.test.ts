import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root, run, scratch } from "./workspace.ts";

const folder = scratch();

test("lp, run before a build, says what to do", async () => {
  for (const path of ["package.json", "bin"]) {
    cpSync(join(root, "packages/cli", path), join(folder, path), { recursive: true });
  }
  await expect(run(process.execPath, [join(folder, "bin/lp.js"), "--help"])).rejects.toThrow(
    "Run `pnpm build`",
  );
});
