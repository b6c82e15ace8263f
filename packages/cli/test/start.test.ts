import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { expect, test } from "vitest";

/** The packages that a built file loads before any of it runs. */
function loadedBy(url) {
  const imports = [...readFileSync(url, "utf8").matchAll(/^(?:import|}).*"(.+)";$/gm)];
  return imports.flatMap(([, name]) =>
    name.startsWith(".") ? loadedBy(new URL(name, url)) : isBuiltin(name) ? [] : name,
  );
}

test("lp loads no large library until a command runs", () => {
  const packages = loadedBy(new URL("../dist/main.js", import.meta.url));
  expect(new Set(packages)).toEqual(new Set(["@lp/core", "commander"]));
});
