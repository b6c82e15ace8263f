import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";
import { afterAll, beforeAll, expect, test } from "vitest";
import { pages } from "./manual.ts";
import { entryPoints, packages, root, typeErrors } from "./workspace.ts";

// Here every package resolves, to its build. Each block has an empty folder to write in.
const folder = join(root, "packages/checks/out/manual");
const blocks = pages.flatMap(({ file, tokens }) =>
  tokens
    .filter(({ type, lang }) => type === "code" && /^(ts|js|typescript|javascript)$/.test(lang))
    .map(({ text }, index) => ({
      file,
      number: index + 1,
      text,
      source: join(folder, file, String(index + 1), "example.ts"),
    })),
);

const clean = () => rmSync(folder, { recursive: true, force: true });
beforeAll(() => {
  clean();
  for (const { source, text } of blocks) {
    mkdirSync(dirname(source), { recursive: true });
    writeFileSync(source, text);
  }
});
afterAll(clean);

test.each(blocks)("$file: example $number runs by itself", ({ source, text }) => {
  const cwd = dirname(source);
  writeFileSync(
    join(cwd, "example.js"),
    ts.transpile(text, { target: "ESNext", module: "ESNext" }),
  );
  const options = { cwd, encoding: "utf8", timeout: 100_000 };
  const { status, stderr } = spawnSync(process.execPath, ["example.js"], options);
  expect(status, stderr).toBe(0);
});

test("the examples pass strict TypeScript", () => {
  const sourceOf = (entry) => {
    const [name, file = "index"] = entry.split("/");
    return [`@lp/${entry}`, [join(root, `packages/${name}/src/${file}.ts`)]];
  };
  const paths = Object.fromEntries(entryPoints.map(sourceOf));
  const sources = blocks.map(({ source }) => source);
  expect(typeErrors(sources, { paths })).toEqual([]);
});

test("each library's README has an example", () => {
  const libraries = packages.filter(({ manifest }) => manifest.exports);
  const hasExample = ({ folder }) => blocks.some(({ file }) => file === `${folder}/README.md`);
  expect(libraries.filter((each) => !hasExample(each)).map(({ name }) => name)).toEqual([]);
});
