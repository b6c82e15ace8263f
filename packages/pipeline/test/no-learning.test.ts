import { simulateEvents, tutoringPlatform } from "@lp/simulator";
import { useBackend } from "@lp/tensor";
import { expect, test } from "vitest";
import { evaluateModel, prepareEvents, trainOffline } from "../src/index.ts";

const teaching = tutoringPlatform();
/** Items differ, and learners ask for hints, remember answers and leave, but nobody learns. */
const barren = { ...teaching, curriculum: { ...teaching.curriculum, peakGain: 0 } };
const everyone = { split: { validation: 0, test: 0 } };

test("learning is found only where there is some", () => {
  const found = [barren, teaching].map((platform) => {
    const log = simulateEvents(platform, { learners: platform === barren ? 400 : 60 });
    return prepareEvents(log, everyone).model.encoder;
  });
  expect(found.map(({ showsLearning }) => showsLearning)).toEqual([false, true]);
  expect(found[0].ability.attemptRate).toBe(0);
});

test("where nobody learns, a policy that surely raises the reward is not recommended", async () => {
  await useBackend("simd", { threads: 1 });
  const log = simulateEvents(barren, { learners: 400, sessions: 2 });
  // This stands for any error in the reward that a policy can use, at a size that a small log shows.
  const reward = { terms: [{ name: "ease", weight: 1, value: ({ aided }) => Number(aided) }] };
  const cql = { members: 2, hidden: 16, batchSize: 128, steps: 150 };
  const options = { reward, cql, horizon: 2, boldness: [0.5], resamples: 0 };
  const { model, report } = await trainOffline(log, options);
  expect(report.adequate).toBe(true);
  expect(report.improvement.lower).toBeGreaterThan(0);
  expect(report.verdict).toBe("inconclusive");
  expect(report.reasons.join()).toMatch(/no clear learning/);
  expect((await evaluateModel(log, model, { reward })).verdict).toBe("inconclusive");
});
