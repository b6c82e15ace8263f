// The suite runs from a bundle of the built packages, so it also shows that the WebAssembly and the
// workers survive bundling.
import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

const {
  LP_BACKENDS_PATH = "",
  LP_CHROMIUM,
  LP_NODE_24,
  LP_REQUIRE_ALL,
  LP_TENSORFLOW_PRELOAD,
  PATH = "",
} = process.env;
const find = (folders, name) =>
  folders
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((file) => existsSync(file));
const chromiumPath = LP_CHROMIUM ?? find(PATH, "chromium");
const dawn = find(LP_BACKENDS_PATH, "webgpu");
const tfjsNode = find(LP_BACKENDS_PATH, "@tensorflow/tfjs-node");
const needing = (...found) => test.skipIf(!LP_REQUIRE_ALL && !found.every(Boolean));

// A software adapter compiles shaders slowly, the more so beside other tests.
const patiently = { timeout: 600_000 };

const folder = mkdtempSync(join(tmpdir(), "lp-parity-"));
afterAll(() => rmSync(folder, { recursive: true }));
beforeAll(async () => {
  const options = {
    entryPoints: [fileURLToPath(new URL("../src/parity/suite.ts", import.meta.url))],
    bundle: true,
    format: "esm",
  } as const;
  const banner = {
    js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);',
  };
  await build({ ...options, platform: "node", banner, outfile: join(folder, "node.mjs") });
  await build({
    ...options,
    platform: "browser",
    minify: true,
    outfile: join(folder, "browser.js"),
  });
});

/** The process must end by itself, whatever workers and devices it has started. */
async function inNode(call, { node = process.execPath, ...env } = {}) {
  const script = `console.log(JSON.stringify(await (await import("./node.mjs")).${call}))`;
  const options = { cwd: folder, env: { ...process.env, NODE_PATH: LP_BACKENDS_PATH, ...env } };
  return JSON.parse(
    (await promisify(execFile)(node, ["--input-type=module", "--eval", script], options)).stdout,
  );
}

function expectParity({ differences, leakedTensors }) {
  expect(Object.keys(differences)).toEqual(
    expect.arrayContaining([
      "cql gradients 1",
      "ppo probabilities, loaded on cpu",
      "encoder losses",
    ]),
  );
  expect(
    Object.entries(differences).filter(
      ([, difference]) => difference === null || !(difference < 1e-4),
    ),
  ).toEqual([]);
  expect(leakedTensors).toBe(0);
}

function expectShaders({ perStep }) {
  for (const [model, most] of Object.entries({ cql: 100, ppo: 120, encoder: 280 })) {
    expect(perStep[model].dispatches).toBeGreaterThan(20);
    expect(perStep[model].dispatches).toBeLessThan(most);
    expect(perStep[model].readBacks).toBe(0);
  }
}

describe("in Node", patiently, () => {
  test("simd, with and without threads", async () => {
    const [alone, threaded] = [
      await inNode('checkParity("simd", { threads: 1 })'),
      await inNode('checkParity("simd", { threads: 3 })'),
    ];
    expectParity(alone);
    expect(alone.tasksByWorkers).toBe(0);
    expect(threaded.differences).toEqual(alone.differences);
    if (threaded.description.includes("3 threads"))
      expect(threaded.tasksByWorkers).toBeGreaterThan(0);
  });

  needing(dawn)("WebGPU through Dawn (needs Dawn)", async () => {
    const parity = await inNode('checkParity("webgpu")');
    expectParity(parity);
    expectShaders(parity);
  });

  needing(dawn)(
    "a lost device is an error, and its last checkpoint resumes (needs Dawn)",
    async () => {
      const { message, difference } = await inNode("loseDevice()");
      expect(message).toMatch(/^BackendError: The GPU was lost.*checkpoint/);
      expect(difference).toBeLessThan(1e-6);
    },
  );

  needing(tfjsNode)("TensorFlow (needs tfjs-node)", async () => {
    expectParity(await inNode('checkParity("tensorflow")', { LD_PRELOAD: LP_TENSORFLOW_PRELOAD }));
  });

  needing(tfjsNode, LP_NODE_24)(
    "TensorFlow and simd on Node 24 (needs tfjs-node and Node 24)",
    async () => {
      const options = {
        node: LP_NODE_24 ?? "node-24-is-missing",
        LD_PRELOAD: LP_TENSORFLOW_PRELOAD,
      };
      expectParity(await inNode('checkParity("tensorflow")', options));
      expectParity(await inNode('checkParity("simd", { threads: 2 })', options));
    },
  );
});

/** Runs the suite in a worker of a cross-origin isolated page. */
async function inChromium(call) {
  const files = {
    "/browser.js": readFileSync(join(folder, "browser.js")),
    "/worker.js": `import * as suite from "./browser.js"; suite.${call}.then(postMessage, (error) => postMessage({ error: error.stack }));`,
  };
  const server = createServer(({ url }, response) => {
    const type = url in files ? "text/javascript" : "text/html";
    response.writeHead(200, {
      "content-type": type,
      "cross-origin-opener-policy": "same-origin",
      "cross-origin-embedder-policy": "require-corp",
    });
    response.end(files[url] ?? "");
  });
  const browser = await chromium.launch({
    executablePath: chromiumPath,
    args: ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"],
  });
  try {
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    const result = await page.evaluate(
      () =>
        new Promise((resolve) => {
          Object.assign(new Worker("/worker.js", { type: "module" }), {
            onmessage: ({ data }) => resolve(data),
            onerror: ({ message }) => resolve({ error: `${message}` }),
          });
        }),
    );
    expect(result.error).toBeUndefined();
    return result;
  } finally {
    await browser.close();
    server.close();
  }
}

describe("in Chromium", patiently, () => {
  needing(chromiumPath)("simd with threads (needs Chromium)", async () => {
    const parity = await inChromium('checkParity("simd", { threads: 2 })');
    expectParity(parity);
    if (parity.description.includes("2 threads")) expect(parity.tasksByWorkers).toBeGreaterThan(0);
  });

  needing(chromiumPath)("WebGPU (needs Chromium)", async () => {
    const parity = await inChromium('checkParity("webgpu")');
    expectParity(parity);
    expectShaders(parity);
  });
});
