import { readdirSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, relative } from "node:path";
import { build } from "esbuild";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { entryPoints, examples, packages, read, root } from "./workspace.ts";

const rows = read("docs/architecture.md").matchAll(/^\| (\d) +\| \[`([\w-]+)`\]/gm);
const layers = new Map(Array.from(rows, ([, layer, name]) => [name, Number(layer)]));

/** Every import in a folder's code, of values or of types, static or dynamic. */
function importsIn(folder) {
  return readdirSync(join(root, folder), { recursive: true })
    .filter((file) => /\.c?[jt]s$/.test(file))
    .map((file) => join(folder, file))
    .flatMap((file) => {
      const { importedFiles } = ts.preProcessFile(read(file), true, true);
      return importedFiles.map(({ fileName }) => ({ file, module: fileName }));
    });
}

const isRelative = ({ module }) => module.startsWith(".");
const isOurs = ({ module }) => module.startsWith("@lp/");

// The root depends on every library too, so an undeclared one would still resolve in the checkout.
function undeclared(imports, ...declarations) {
  const declared = Object.assign({}, ...declarations);
  const packageOf = (module) => /^(@[^/]+\/)?[^/]+/.exec(module)[0];
  return imports.filter(
    ({ module }) => !/^[.#]/.test(module) && !isBuiltin(module) && !(packageOf(module) in declared),
  );
}

describe.each([...packages, ...examples])("$folder", ({ folder, manifest }) => {
  const imports = importsIn(`${folder}/src`);

  test("uses other packages only through their public entry points", () => {
    const leavesFolder = ({ file, module }) =>
      relative(folder, join(dirname(file), module)).startsWith("..");
    expect(imports.filter(isRelative).filter(leavesFolder)).toEqual([]);

    const isPublic = ({ module }) => entryPoints.includes(module.slice("@lp/".length));
    expect(imports.filter((each) => isOurs(each) && !isPublic(each))).toEqual([]);
  });

  test("declares what its source imports", () => {
    const { dependencies, peerDependencies, devDependencies } = manifest;
    expect(undeclared(imports, dependencies, peerDependencies, devDependencies)).toEqual([]);
  });
});

describe.each(packages)("@lp/$name", ({ name, folder, manifest }) => {
  const imports = importsIn(`${folder}/src`);

  test("imports only from the layers above its own", () => {
    expect(layers.has(name)).toBe(true);
    const isAbove = ({ module }) => layers.get(module.split("/")[1]) < layers.get(name);
    expect(imports.filter((each) => isOurs(each) && !isAbove(each))).toEqual([]);
  });

  test("once built, imports only what is installed with it", () => {
    const { dependencies, peerDependencies } = manifest;
    expect(undeclared(importsIn(`${folder}/dist`), dependencies, peerDependencies)).toEqual([]);
  });

  test("leaves TensorFlow.js to @lp/tensor, and DuckDB to @lp/io", () => {
    const owners = { "@tensorflow": "tensor", "@duckdb": "io" };
    const ownerOf = ({ module }) => owners[module.split("/")[0]] ?? name;
    expect(imports.filter((each) => ownerOf(each) !== name)).toEqual([]);
  });
});

test("layers 1 to 4 bundle for a browser, but for io and pipeline/node", async () => {
  const portable = entryPoints.filter(
    (entry) => layers.get(entry.split("/")[0]) <= 4 && !/^io\b|\/node$/.test(entry),
  );
  const contents = portable.map((entry, index) => `export * as entry${index} from "@lp/${entry}";`);
  // On this platform, an import of one of Node's modules fails the build.
  const { errors } = await build({
    stdin: { contents: contents.join("\n"), resolveDir: join(root, "packages/checks") },
    platform: "browser",
    format: "esm",
    bundle: true,
    write: false,
    tsconfigRaw: {},
  });
  expect(errors).toEqual([]);
});

test("only the command line reads files, so serving needs no DuckDB", () => {
  const readers = packages.filter(({ manifest }) => manifest.dependencies?.["@lp/io"]);
  expect(readers.map(({ name }) => name)).toEqual(["cli"]);
});
