import {
  checkNumber,
  hashFraction,
  hashText,
  isLpError,
  LogError,
  Random,
  textColumn,
} from "@lp/core";
import fc from "fast-check";
import { expect, test } from "vitest";

const mean = (values) => values.reduce((a, b) => a + b) / values.length;

test("a log error names the file, row, column and remedy", () => {
  const error = new LogError({ file: "a.csv", row: 3, column: "correct" }, "got 7", "Use 0 or 1");
  expect(error.message).toBe('a.csv, row 3, column "correct": got 7. Use 0 or 1.');
  expect([isLpError(error), isLpError(new Error())]).toEqual([true, false]);
});

test.each([Number.NaN, Infinity, 0, 1.5, "0.5"])("%s is not in (0, 1]", (value) => {
  expect(() => checkNumber("gamma", value, { above: 0, max: 1 })).toThrow(/^gamma must be/);
});

test("a stream resumes from its state", () => {
  const random = Random.fromSeed(3);
  random.normal();
  expect(Random.fromState(random.state()).uniform()).toBe(random.uniform());
});

test("first draws from consecutive seeds are uniform and uncorrelated", () => {
  const draws = Array.from({ length: 20_000 }, (_, seed) => Random.fromSeed(seed).uniform() - 0.5);
  expect(Math.abs(mean(draws))).toBeLessThan(0.007);
  expect(Math.abs(12 * mean(draws.slice(1).map((x, i) => x * draws[i])))).toBeLessThan(0.025);
});

test("normal draws have the asked mean and variance", () => {
  const random = Random.fromSeed(1);
  const draws = Array.from({ length: 100_000 }, () => random.normal(2, 3));
  expect(mean(draws)).toBeCloseTo(2, 1);
  expect(mean(draws.map((x) => (x - 2) ** 2)) / 9).toBeCloseTo(1, 1);
});

test("a categorical draw never has weight zero", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(0, 1e-30, 1)), fc.nat(), (weights, seed) => {
      const index = Random.fromSeed(seed).categorical(weights);
      expect(index === -1 ? weights.every((w) => w === 0) : weights[index] > 0).toBe(true);
    }),
  );
});

test("hashes spread numbered learners evenly, and differently for each purpose", () => {
  const ids = Array.from({ length: 20_000 }, (_, n) => `u${n}`);
  const both = ids.map((id) => Number(hashFraction(id, "a") < 0.5 && hashFraction(id, "b") < 0.5));
  expect(Math.abs(mean(both) - 0.25)).toBeLessThan(0.01);
});

test("hashes keep their values, so that learners keep their splits", () => {
  expect([hashText("ada"), hashText("ada", 7)]).toMatchInlineSnapshot(`
    [
      1983102478,
      4038079501,
    ]
  `);
});

test("a text column numbers values by first appearance", () => {
  expect(textColumn(["b", "", "a", "b", undefined])).toEqual({
    codes: Int32Array.of(0, -1, 1, 0, -1),
    values: ["b", "a"],
  });
});
