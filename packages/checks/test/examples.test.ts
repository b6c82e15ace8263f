import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";

const packages = new URL("../../", import.meta.url);
const libraries = readdirSync(packages).filter((name) => !["bench", "cli"].includes(name));

test.each(libraries)("the first example of %s runs on the built package", (name) => {
  const readme = readFileSync(new URL(`${name}/README.md`, packages), "utf8");
  const [, example] = /```ts\n(.*?)```/s.exec(readme);
  // From inside the package, only it and its own dependencies resolve.
  const folder = new URL(`${name}/out/readme/`, packages);
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    new URL("example.js", folder),
    ts.transpile(example, { target: "ESNext", module: "ESNext" }),
  );
  const { status, stderr } = spawnSync(process.execPath, ["example.js"], {
    cwd: fileURLToPath(folder),
    encoding: "utf8",
    timeout: 100_000,
  });
  rmSync(folder, { recursive: true });
  expect(status, stderr).toBe(0);
});
