// Installs the product into empty projects, as docs/install.md says to.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { checkPackage, createPackageFromTarballData } from "@arethetypeswrong/core";
import { build } from "esbuild";
import { publint } from "publint";
import { formatMessage } from "publint/utils";
import ts from "typescript";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { tokensOf } from "../test/manual.ts";
import { entryPoints, packages, read, typeErrors } from "../test/workspace.ts";
import { emptyProject, packTarballs, publishToGit, scopeDownloads } from "./project.ts";

const { LP_NODE_24, LP_REQUIRE_ALL } = process.env;
const contractExample = tokensOf("packages/ope/README.md").find(({ lang }) => lang === "ts").text;

async function expectNoLint(options) {
  const { messages, pkg } = await publint({ ...options, strict: true, level: "warning" });
  expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
}

/** Writes a TypeScript module as ESM and as CommonJS, each beside its JavaScript. */
function writeBothWays(project, name, source) {
  return ["m", "c"].map((kind) => {
    const fileName = project.path(`${name}.${kind}ts`);
    const compilerOptions = { module: "NodeNext", target: "ES2023" };
    const { outputText } = ts.transpileModule(source, { fileName, compilerOptions });
    writeFileSync(fileName, source);
    writeFileSync(project.path(`${name}.${kind}js`), outputText);
    return fileName;
  });
}

/** Writes the main job, and a module that imports every entry point, in the project's own terms. */
function writePrograms(project, prefix) {
  const job = read("packages/checks/install/job.ts").replaceAll('"@lp/', `"${prefix}`);
  const all = entryPoints.map((entry, index) => `export * as _${index} from "${prefix}${entry}";`);
  return [...writeBothWays(project, "job", job), ...writeBothWays(project, "all", all.join("\n"))];
}

/** Runs the main job from the command, and returns what the same job must print from code. */
async function runCommand(project) {
  const lp = async (line) =>
    JSON.parse(await project.run(project.path("node_modules/.bin/lp"), ...line.split(" ")));
  await lp("simulate feedback --learners 1500 --out log.csv --json");
  const { verdict, improvement } = await lp("train log.csv --steps 50 --out model --json");
  expect(improvement.lower).toBeGreaterThan(0);
  writeFileSync(project.path("states.csv"), "state_0,state_1,state_2\n0,1,0\n");
  const { probabilities } = await lp("predict model states.csv --json");
  return {
    backend: "simd",
    workersHelp: availableParallelism() > 1,
    verdict,
    improvement,
    probabilities: probabilities[0].map((value) => expect.closeTo(value, 5)),
  };
}

async function runJob(project, file) {
  return JSON.parse(await project.run("node", file, "log.csv", `model of ${file}`));
}

/** The job gives one answer from the command, from ESM and from CommonJS, and everything imports. */
async function expectWorking(project, prefix) {
  const sources = writePrograms(project, prefix);
  const expected = await runCommand(project);
  for (const extension of ["mjs", "cjs"]) {
    await project.run("node", `all.${extension}`);
    expect(await runJob(project, `job.${extension}`)).toEqual(expected);
  }
  return { sources, expected };
}

describe.concurrent("installed", () => {
  const needsNode24 = test.runIf(LP_NODE_24 ?? LP_REQUIRE_ALL);
  const node24 = LP_NODE_24 ?? "node-24-is-missing";
  let tarballs: Map<string, string>;
  let gitUrl: string;

  beforeAll(async () => {
    [tarballs, gitUrl] = await Promise.all([packTarballs(), publishToGit()]);
  });
  afterAll(() => expect(scopeDownloads).toEqual([]));

  // The one install that builds from nothing. The others replay the checkout's build.
  needsNode24("from a git URL, on Node 24 (needs LP_NODE_24)", async () => {
    const project = emptyProject("git on Node 24", { node: node24, replayBuild: false });
    await project.run("npm", "install", gitUrl, "fast-check");
    await expectWorking(project, "lp/");
  });

  test("from a git URL, under the name @lp/ope", async () => {
    const project = emptyProject("git");
    await project.run("npm", "install", `@lp/ope@${gitUrl}`, "fast-check");
    const { sources } = await expectWorking(project, "@lp/ope/");
    const contract = writeBothWays(project, "contract", contractExample);
    expect(typeErrors([...sources, ...contract])).toEqual([]);
    for (const file of ["contract.mjs", "contract.cjs"]) {
      expect(await project.run("node", file)).toMatch(/^deploy/);
    }
    await expectNoLint({ pkgDir: project.path("node_modules/@lp/ope"), pack: false });
  });

  needsNode24("from the tarballs, on Node 24 (needs LP_NODE_24)", async () => {
    const project = emptyProject("tarballs on Node 24", { node: node24 });
    await project.run("npm", "install", ...tarballs.values());
    await expectWorking(project, "@lp/");
  });

  test("from the tarballs, and then bundled", async () => {
    const project = emptyProject("tarballs");
    await project.run("npm", "install", ...tarballs.values());
    const { sources, expected } = await expectWorking(project, "@lp/");
    expect(typeErrors(sources)).toEqual([]);

    await build({
      entryPoints: [project.path("job.mjs")],
      outfile: project.path("bundle.cjs"),
      bundle: true,
      minify: true,
      platform: "node",
      external: ["@duckdb/*"], // A native library.
      logLevel: "error",
    });
    expect(await runJob(project, "bundle.cjs")).toEqual(expected);
  });

  test("@lp/ope alone bundles for a browser in under 60 kB, and runs without Node", async () => {
    const project = emptyProject("ope alone");
    await project.run("npm", "install", tarballs.get("ope"));
    expect(readdirSync(project.path("node_modules/@lp"))).toEqual(["ope"]);
    const { outputFiles } = await build({
      stdin: { contents: 'export * from "@lp/ope"', resolveDir: project.path() },
      globalName: "ope",
      bundle: true,
      minify: true,
      platform: "browser",
      write: false,
    });
    const [{ text }] = outputFiles;
    expect(gzipSync(text).length).toBeLessThan(60_000);

    // Action 1 always pays and action 0 never does; the policy takes it 40 more times in a hundred.
    const log = Array.from({ length: 400 }, (_, index) => ({
      learner: `learner ${index}`,
      steps: [{ action: index % 2, reward: index % 2, propensity: 0.5, targetProbs: [0.1, 0.9] }],
    }));
    const { verdict, improvement } = runInNewContext(`${text}; ope.evaluate(log)`, { log });
    expect(verdict).toBe("deploy");
    expect(improvement.value).toBeCloseTo(0.4, 9);
  });

  test.each(packages)("@lp/$name passes publint and attw", async ({ name }) => {
    const tarball = new Uint8Array(readFileSync(tarballs.get(name)));
    await expectNoLint({ pack: { tarball: tarball.buffer } });
    const { types, problems } = await checkPackage(createPackageFromTarballData(tarball));
    if (name !== "cli")
      expect({ types, problems }).toEqual({ types: { kind: "included" }, problems: [] });
  });
});
