import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const root = new URL("../../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");
const rows = read("docs/architecture.md").matchAll(/^\| (\d) +\| \[`([\w-]+)`\]/gm);
const layers = new Map(Array.from(rows, ([, layer, name]) => [name, Number(layer)]));
const packages = readdirSync(new URL("packages", root)).filter((name) => name !== "bench");

test.each(packages)("%s imports only what the architecture allows", (name) => {
  const imports = readdirSync(new URL(`packages/${name}/src`, root), { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .flatMap((file) =>
      Array.from(
        read(`packages/${name}/src/${file}`).matchAll(
          /(?:from |import\(|^import )"([^".][^"]*)"/gm,
        ),
        ([, module]) => module,
      ),
    );
  const ours = imports
    .filter((module) => module.startsWith("@lp/"))
    .map((module) => module.split("/")[1]);
  expect(layers.has(name)).toBe(true);
  expect(ours.filter((other) => !(layers.get(other) < layers.get(name)))).toEqual([]);
  if (name !== "tensor")
    expect(imports.filter((module) => module.startsWith("@tensorflow/"))).toEqual([]);
});
