import fc from "fast-check";
import { expect, test } from "vitest";
import {
  composeReward,
  correctnessGain,
  difficultyAlignment,
  latency,
  learningReward,
} from "../src/index.ts";

const step = { outcome: 1, expected: 0.6, continued: true, expectedContinuation: 0.95 };

test("the reward is 0.7 × gain + 0.3 × persistence", () => {
  const { total } = learningReward();
  expect(total(step)).toBeCloseTo(0.7 * 0.4 + 0.3 * 0.05, 12);
  expect(total({ ...step, taught: 0.1 })).toBeCloseTo(0.7 * 0.6 + 0.3 * 0.05, 12);
  expect(total({ ...step, outcome: 0, continued: false })).toBeCloseTo(-0.7 * 0.6 - 0.3 * 0.95, 12);
  expect(total({ ...step, continued: undefined })).toBeCloseTo(0.7 * 0.4, 12);
});

test("an aided or unobserved answer earns no gain", () => {
  expect(correctnessGain({ ...step, taught: 0.3, aided: true })).toBe(0);
  expect(correctnessGain({ ...step, taught: 0.3, outcome: undefined })).toBe(0);
});

const share = fc.double({ min: 0, max: 1, noNaN: true });

test("with no learning, an item of any ease earns nothing on average", () => {
  fc.assert(
    fc.property(share, (expected) => {
      const gain = (outcome) => correctnessGain({ ...step, expected, outcome });
      expect(expected * gain(1) + (1 - expected) * gain(0)).toBeCloseTo(0, 12);
    }),
  );
});

test("the default reward lies in [−1, 1] unclipped, and its items add up to it", () => {
  const taught = fc.double({ min: 0, max: 50, noNaN: true });
  const any = fc.record({
    outcome: share,
    expected: share,
    taught,
    continued: fc.boolean(),
    expectedContinuation: share,
  });
  const reward = learningReward();
  fc.assert(
    fc.property(any, (outcome) => {
      const { total, terms, clipped } = reward.itemize(outcome);
      expect(clipped).toBe(0);
      expect(total).toBeCloseTo(reward.total(outcome), 12);
      expect(terms.reduce((sum, term) => sum + term.contribution, 0)).toBeCloseTo(total, 12);
    }),
  );
});

test("latency and alignment have their stated shapes", () => {
  expect(
    [undefined, 0.1, 2, 4, 8, 99].map((relativeTime) => latency({ ...step, relativeTime })),
  ).toEqual([0, 0, 0, -0.5, -1, -1]);
  const aligned = [0.7, 0.85, 1, 0.1].map((expected) => difficultyAlignment({ ...step, expected }));
  expect(aligned).toEqual([1, 0, -1, -1].map((value) => expect.closeTo(value, 9)));
});

test("terms can be reweighted, replaced and added, and the total stays bounded", () => {
  const weights = { latency: 0.2, persistence: 0 };
  expect(learningReward({ weights }).total({ ...step, relativeTime: 4 })).toBeCloseTo(
    0.28 - 0.1,
    12,
  );
  const terms = [
    { name: "persistence", weight: 1, value: () => 0.5 },
    { name: "bonus", weight: 2, value: () => 1 },
  ];
  const itemized = learningReward({ terms }).itemize(step);
  expect(itemized.terms).toHaveLength(5);
  expect(itemized).toMatchObject({ total: 1, clipped: expect.closeTo(-1.78, 9) });
});

test("an unknown name, a bad weight and a term that is not finite are refused", () => {
  expect(() => learningReward({ weights: { gain: 1 } })).toThrow(/"gain".*correctnessGain/);
  expect(() => learningReward({ weights: { latency: Number.NaN } })).toThrow(/weight of "latency"/);
  expect(() => composeReward([{ name: "odd", weight: 1, value: () => 0 / 0 }]).total({})).toThrow(
    /"odd" gave NaN/,
  );
});
