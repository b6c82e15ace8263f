import { tf, useBackend } from "@lp/tensor";
import fc from "fast-check";
import { expect, test } from "vitest";
import { generalizedAdvantages, nStepAdvantages } from "../src/index.ts";
import { clippedSurrogate, surrogateCeiling } from "../src/losses.ts";

await useBackend();
const close = (values) => [...values].map((value) => expect.closeTo(value, 9));

// Three steps that really end, then one that is cut off in a state worth 10.
const steps = {
  rewards: [1, 2, 4, 8],
  values: [1, 3, 5, 7],
  nextValues: [3, 5, 0, 10],
  ends: [0, 0, 1, 1],
};

test("eq. 20 and GAE on a worked example", () => {
  expect([...nStepAdvantages(steps, { gamma: 0.5, steps: 2 })]).toEqual([2.25, 1, -1, 6]);
  expect([...generalizedAdvantages(steps, { gamma: 0.5, lambda: 0.5 })]).toEqual([
    1.8125, 1.25, -1, 6,
  ]);
});

test("GAE is eq. 20 with one step at λ = 0, and with all of them at λ = 1, in any lanes", () => {
  const step = fc.tuple(
    fc.integer({ min: -9, max: 9 }),
    fc.integer({ min: -9, max: 9 }),
    fc.nat(3),
  );
  fc.assert(
    fc.property(fc.array(step), fc.integer({ min: 1, max: 3 }), (rows, lanes) => {
      const [rewards, values] = [0, 1].map((column) => rows.map((row) => row[column]));
      const ends = rows.map((row) => Number(row[2] === 0));
      const nextValues = rows.map((_, at) => (ends[at] ? 0 : (values[at + lanes] ?? 2)));
      const given = { rewards, values, nextValues, ends, lanes };
      for (const [lambda, steps] of [
        [0, 1],
        [1, 99],
      ]) {
        expect([...generalizedAdvantages(given, { gamma: 0.9, lambda })]).toEqual(
          close(nStepAdvantages(given, { gamma: 0.9, steps })),
        );
      }
    }),
  );
});

test("the surrogate is eq. 21 as published, and is flat where it is clipped", async () => {
  for (const clip of [0.2, Infinity]) {
    for (const ratio of [0.5, 0.9, 1.1, 2]) {
      for (const advantage of [-3, 3]) {
        const expected = Math.min(
          ratio * advantage,
          Math.min(1 + clip, Math.max(1 - clip, ratio)) * advantage,
        );
        const ceiling = surrogateCeiling(advantage, clip);
        const objective = (x) => clippedSurrogate(x, tf.tensor([advantage]), tf.tensor([ceiling]));
        const { value, grad } = tf.valueAndGrad(objective)(tf.tensor([Math.log(ratio)]));
        expect((await value.data())[0]).toBeCloseTo(expected, 4);
        expect((await grad.data())[0]).toBeCloseTo(
          expected === ratio * advantage ? expected : 0,
          4,
        );
      }
    }
  }
});
