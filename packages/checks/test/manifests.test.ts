import { expect, test } from "vitest";
import { manifestOf, packages } from "./workspace.ts";

// A git URL installs the root, which therefore stands in for all the packages.
const whole = manifestOf(".");

test.each(["dependencies", "peerDependencies"])("the root lists the packages' %s", (field) => {
  const listed = (manifest) =>
    Object.entries(manifest[field] ?? {}).map(([name, range]) => `${name} ${range}`);
  const needed = packages
    .flatMap(({ manifest }) => listed(manifest))
    .filter((dependency) => !dependency.startsWith("@lp/"));
  expect(new Set(listed(whole))).toEqual(new Set(needed));
});

test("the root has the packages' private imports and side effects", () => {
  const moved = ({ name, manifest }) =>
    JSON.parse(JSON.stringify(manifest.imports ?? {}).replaceAll("./dist/", `./dist/${name}/`));
  expect(whole.imports).toEqual(Object.assign({}, ...packages.map(moved)));

  const impure = packages.filter(({ manifest }) => manifest.sideEffects !== false);
  expect(whole.sideEffects).toEqual(impure.map(({ name }) => `./dist/${name}/*`));
});

test.each(packages)("@lp/$name has the root's licence and engines", ({ manifest }) => {
  const { license, engines } = whole;
  expect(manifest).toMatchObject({ license, engines });
});

test("the root has no version, which keeps it out of `pnpm -r pack`", () => {
  expect(whole).not.toHaveProperty("version");
});
