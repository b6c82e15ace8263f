import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import type { Timings } from "./measure.ts";
import type { Shape } from "./shapes.ts";

/** The library's timings in Chromium, on a page that is isolated so that it may use threads. */
export async function timeBrowser(shape: Shape, only: readonly string[]): Promise<Timings> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL("library.ts", import.meta.url))],
    bundle: true,
    format: "esm",
    write: false,
  });
  const server = createServer(({ url }, response) => {
    const isScript = url === "/library.js";
    response.writeHead(200, {
      "Content-Type": isScript ? "text/javascript; charset=utf-8" : "text/html",
      "Cross-Origin-Opener-Policy": "same-origin",
      "Cross-Origin-Embedder-Policy": "require-corp",
    });
    response.end(isScript ? outputFiles[0].contents : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const browser = await chromium.launch({ executablePath: process.env.LP_CHROMIUM });
  try {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
    return await page.evaluate<Timings>(
      `import("/library.js").then(({ timeLibrary }) => timeLibrary(...${JSON.stringify([shape, only])}))`,
    );
  } finally {
    await browser.close();
    server.close();
  }
}
