import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import ts from "typescript";
import { afterAll } from "vitest";

export const root = resolve(fileURLToPath(import.meta.url), "../../../..");

export const read = (...path) => readFileSync(resolve(root, ...path), "utf8");
export const manifestOf = (folder) => JSON.parse(read(folder, "package.json"));

export function workspacesIn(parent) {
  return readdirSync(join(root, parent)).map((name) => {
    const folder = `${parent}/${name}`;
    return { name, folder, manifest: manifestOf(folder) };
  });
}

/** The packages that a user can install. */
export const packages = workspacesIn("packages").filter(({ manifest }) => !manifest.private);
export const examples = workspacesIn("examples");

/** What can be imported, without its scope: `core`, `pipeline/node`, and so on. */
export const entryPoints = packages.flatMap(({ name, manifest }) =>
  Object.keys(manifest.exports ?? {})
    .filter((subpath) => subpath !== "./package.json")
    .map((subpath) => name + subpath.slice(1)),
);

/** A new folder outside the checkout, which is removed after the test file. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "lp-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Runs a program that must succeed, and returns its standard output. */
export async function run(program, args, options) {
  try {
    return (await promisify(execFile)(program, args, { maxBuffer: 2 ** 28, ...options })).stdout;
  } catch ({ message, stdout }) {
    throw new Error(`${message}\n${stdout}`);
  }
}

/** What a user's strict TypeScript says of `files`, and of the declarations that we ship. */
export function typeErrors(files, options = {}) {
  const program = ts.createProgram(files, {
    strict: true,
    target: ts.ScriptTarget.ES2023,
    module: ts.ModuleKind.NodeNext,
    typeRoots: [join(root, "node_modules/@types")],
    types: ["node"],
    ...options,
  });
  const ours = /\/node_modules\/@lp\/[\w-]+\/dist\//;
  return program
    .getSourceFiles()
    .filter(({ fileName }) => files.includes(fileName) || ours.test(fileName))
    .flatMap((file) => ts.getPreEmitDiagnostics(program, file))
    .map((error) => ts.formatDiagnostic(error, ts.createCompilerHost({})));
}
