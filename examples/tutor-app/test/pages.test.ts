import { Random } from "@lp/core";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startTutor } from "../src/app.ts";
import { questions } from "../src/course.ts";

const executablePath = process.env.LP_CHROMIUM;

describe.skipIf(!executablePath && !process.env.LP_REQUIRE_ALL)("in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
  });
  afterAll(() => browser?.close());

  async function visit(options) {
    const tutor = await startTutor({ store: ":memory:", port: 0, seed: 1, ...options });
    const page = await browser.newPage({ viewport: { width: 1000, height: 760 } });
    page.setDefaultTimeout(100_000);
    const faults = [];
    page
      .on("pageerror", (error) => faults.push(error))
      .on("console", (message) => faults.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      await tutor.close();
      expect(faults).toEqual([]);
    });
    await page.goto(tutor.url);
    return { ...tutor, page };
  }

  test("answers move mastery and the path, and a reload keeps the question", async () => {
    const { page } = await visit();
    const shown = () => page.locator("#question h2").textContent();
    const mastery = async () =>
      Number(await page.getByLabel("to be", { exact: true }).getAttribute("value"));
    const answer = async (right) => {
      const title = await shown();
      const { answer, choices } = questions.find((question) => question.title === title);
      const name = choices.find((choice) => (choice === answer) === right);
      await Promise.all([
        page.waitForEvent("load"),
        page.getByRole("button", { name, exact: true }).click(),
      ]);
    };
    const [first, path] = [await shown(), await page.locator("#path ol").textContent()];
    await page.reload();
    expect(await shown()).toBe(first);
    await answer(false);
    expect(await page.getByRole("status").textContent()).toMatch(/^Not quite/);
    expect(await mastery()).toBeLessThan(0.2);
    for (let turn = 0; turn < 3; turn++) await answer(true);
    expect(await page.getByRole("status").textContent()).toMatch(/^Right/);
    expect(await mastery()).toBeGreaterThan(0.6);
    expect(await page.locator("#path ol").textContent()).not.toBe(path);
    await page.getByLabel("Goal").selectOption("past simple");
    await Promise.all([
      page.waitForEvent("load"),
      page.getByRole("button", { name: "Set" }).click(),
    ]);
    expect(await page.locator("#mastery").textContent()).toMatch(/past simple\s+20%/);
    if (process.env.LP_SCREENSHOTS)
      await page.screenshot({ path: `${process.env.LP_SCREENSHOTS}/tutor.png` });
  });

  test("markup in a course stays text", async () => {
    const text = '<img src=x onerror="console.log(1)">';
    const { page } = await visit({
      questions: [{ id: text, skills: [text], title: text, answer: text, choices: [text] }],
      prerequisites: [],
    });
    expect(await page.locator("#question h2").textContent()).toBe(text);
    expect(await page.locator("img").count()).toBe(0);
  });

  test("the status page charts the signals, and names a guardrail that fires", async () => {
    let now = Date.UTC(2025, 0, 6);
    const { page, url, recommender } = await visit({
      guardrails: { decisions: 160 },
      clock: () => now,
    });
    const random = Random.fromSeed(1);
    async function practise(rounds, accuracy) {
      for (let round = 0; round < rounds; round++, now += 600_000) {
        const turns = Array.from({ length: 40 }, async (_, learner) => {
          const correct = random.uniform() < accuracy;
          await recommender.record({
            decisionId: (await recommender.recommend({ learner })).decisionId,
            correct,
          });
        });
        await Promise.all(turns);
      }
      await page.goto(`${url}/status`);
      return page.locator(".banner").textContent();
    }
    expect(await practise(28, 0.75)).toMatch(/Healthy/);
    expect(await practise(12, 0.3)).toMatch(/Needs attention\s*In force: Distribution drift/);
    if (process.env.LP_SCREENSHOTS)
      await page.screenshot({ path: `${process.env.LP_SCREENSHOTS}/status.png`, fullPage: true });
    for (const name of ["Feature drift score", "Difficulty jump rate"]) {
      expect((await page.getByRole("img", { name }).boundingBox()).height).toBeGreaterThan(150);
    }
  });
});
