import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Browser, chromium, type Page } from "playwright-core";
import { build, type PreviewServer, preview } from "vite";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";

const executablePath =
  process.env.LP_CHROMIUM ??
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);

/** Action 1 pays and action 0 does not; the log takes each half of the time. */
function banditLog(withTarget) {
  const rows = Array.from({ length: 400 }, (_, row) => {
    const action = row % 2;
    return `s${row},${action},${action + (row % 7) / 10},0.5${withTarget ? ",0.1,0.9" : ""}`;
  });
  const header = `student_id,action,reward,propensity${withTarget ? ",target_0,target_1" : ""}`;
  return [header, ...rows].join("\n");
}

describe.skipIf(!executablePath && !process.env.LP_REQUIRE_ALL)("the page, in Chromium", () => {
  let outDir: string;
  let server: PreviewServer;
  let browser: Browser;
  let page: Page;
  let requests: string[];
  let faults: string[];

  beforeAll(async () => {
    outDir = mkdtempSync(join(tmpdir(), "lp-page-"));
    const root = fileURLToPath(new URL("..", import.meta.url));
    const settings = { root, logLevel: "error", build: { outDir } };
    await build(settings);
    server = await preview({ ...settings, preview: { host: "127.0.0.1", port: 0 } });
    browser = await chromium.launch({ executablePath });
  });

  afterAll(async () => {
    await browser?.close();
    await server?.close();
    rmSync(outDir, { recursive: true });
  });

  beforeEach(async () => {
    page = await browser.newPage({ viewport: { width: 1000, height: 1250 } });
    page.setDefaultTimeout(100_000);
    [requests, faults] = [[], []];
    page.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
    page.on("pageerror", (error) => faults.push(error.message));
    await page.goto(server.resolvedUrls.local[0]);
  });

  afterEach(async () => {
    await page.close();
    const ownFile = /^GET http:\/\/127\.0\.0\.1:\d+\/(assets\/[\w.-]+)?$/;
    expect(requests.filter((request) => !ownFile.test(request))).toEqual([]);
    expect(faults).toEqual([]);
  });

  async function outcome() {
    await page.waitForSelector("#result:visible, #error:not(:empty)");
    return (await page.textContent("#error")) || (await page.textContent("#status"));
  }

  async function drop(text) {
    await page.evaluate((content) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([content], "log.csv"));
      document
        .getElementById("drop")
        .dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }, text);
  }

  test("trains in a worker with live curves, and comes near the truth", async () => {
    await page.selectOption("#problem", "stamina");
    await page.fill("#steps", "200");
    await page.evaluate(() => {
      const curves = document.getElementById("curves");
      new MutationObserver(() => {
        if (curves.querySelector("svg") && document.getElementById("result").hidden) {
          curves.dataset.live = "yes";
        }
      }).observe(curves, { childList: true });
    });
    await Promise.all([page.waitForEvent("worker"), page.click("#simulate")]);
    expect(await outcome()).toMatch(/^Verdict: (deploy|trial)$/);
    expect(await page.getAttribute("#curves", "data-live")).toBe("yes");
    expect(await page.textContent("#device")).toMatch(/simd|webgpu/);
    const [estimate, lower, upper, truth] = (await page.textContent("#truth"))
      .match(/\+[\d.]*\d/g)
      .map(Number);
    expect(truth).toBeGreaterThan(0.1);
    expect(Math.abs(estimate - truth)).toBeLessThan(upper - lower);
    const report = page.frameLocator("#report");
    await report.getByText("How it was trained").waitFor();
    expect(await report.locator("svg").count()).toBeGreaterThan(5);
  });

  test("judges the policy in a dropped log, and sends nothing anywhere", async () => {
    await drop(banditLog(true));
    expect(await outcome()).toBe("Verdict: deploy");
    // 0.9 − 0.5 of the way from a reward of 0 to one of 1.
    expect(await page.frameLocator("#report").locator(".tiles").textContent()).toMatch(
      /\+0\.(39|40)/,
    );
  });

  test("explains a bad file, and then learns from a good one with no states", async () => {
    await drop("student_id,action,reward\na,0,1\nb,1,<b>lots</b>");
    expect(await outcome()).toContain('log.csv, row 2, column "reward": found "<b>lots</b>"');
    await page.fill("#steps", "50");
    const buffer = Buffer.from(banditLog(false));
    await page.setInputFiles("#file", { name: "log.csv", mimeType: "text/csv", buffer });
    expect(await outcome()).toBe("Verdict: deploy");
  });

  test("stops a run", async () => {
    await page.fill("#steps", "1000000");
    const started = page.waitForEvent("worker");
    await page.click("#simulate");
    const closed = (await started).waitForEvent("close");
    await page.click("#stop");
    await closed;
    expect(await page.textContent("#status")).toBe("Stopped");
    expect(await page.isEnabled("#simulate")).toBe(true);
  });
});
