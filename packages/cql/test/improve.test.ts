import { improve, sharpnessFor } from "@lp/cql";
import fc from "fast-check";
import { expect, test } from "vitest";

const action = fc.record({
  weight: fc.constantFrom(0, 1e-6, 0.1, 1),
  value: fc.double({ min: -1e3, max: 1e3, noNaN: true }),
  uncertainty: fc.constantFrom(0, 1),
  supported: fc.boolean(),
});
const row = fc
  .array(action, { minLength: 1 })
  .filter((row) => row.some(({ weight }) => weight > 0));
const sharpness = fc.constantFrom(0, 0.01, 1, 1e4);
const rules = { uncertaintyThreshold: 0.4, exploration: 0.05 };

function assess(row) {
  const total = row.reduce((sum, { weight }) => sum + weight, 0);
  return {
    rows: 1,
    behavior: Float32Array.from(row, ({ weight }) => weight / total),
    value: Float32Array.from(row, ({ value }) => value),
    uncertainty: Float32Array.from(row, ({ uncertainty }) => uncertainty),
    supported: Uint8Array.from(row, ({ supported, weight }) => Number(supported && weight > 0)),
  };
}

test("the policy is a distribution that never favours a pruned action, nor lowers expected Q", () => {
  fc.assert(
    fc.property(row, sharpness, (row, sharpness) => {
      const assessment = assess(row);
      const { behavior, value } = assessment;
      const { probabilities } = improve(assessment, { ...rules, sharpness });
      expect(probabilities.reduce((sum, p) => sum + p)).toBeCloseTo(1, 5);
      row.forEach(({ supported, uncertainty }, index) => {
        expect(probabilities[index]).toBeGreaterThanOrEqual(0.0499 * behavior[index]);
        if (!supported || uncertainty > 0.4)
          expect(probabilities[index]).toBeLessThanOrEqual(behavior[index] * 1.00001);
        if (sharpness === 0) expect(probabilities[index]).toBeCloseTo(behavior[index], 5);
      });
      const gain = probabilities.reduce(
        (sum, p, index) => sum + (p - behavior[index]) * value[index],
        0,
      );
      expect(gain).toBeGreaterThan(-1e-3);
    }),
    { numRuns: 1000 },
  );
});

const three = [0, 1, 2].map((value) => ({ weight: 1, value, uncertainty: 0, supported: true }));

test("an uncertain favourite is pruned, and the next best is taken", () => {
  const assessment = assess([three[0], three[1], { ...three[2], uncertainty: 1 }]);
  const { probabilities, pruned } = improve(assessment, {
    ...rules,
    exploration: 0,
    sharpness: 1e4,
  });
  expect([...pruned]).toEqual([1]);
  expect([...probabilities].map((p) => p.toFixed(3))).toEqual(["0.000", "0.667", "0.333"]);
});

test("a boldness of one half moves half as far as the greedy policy", () => {
  const assessment = assess(three);
  const settings = { ...rules, exploration: 0 };
  const { probabilities } = improve(assessment, {
    ...settings,
    sharpness: sharpnessFor(assessment, 0.5, settings),
  });
  expect(probabilities[2]).toBeCloseTo(2 / 3, 2);
});
