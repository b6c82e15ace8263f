import { expect, test } from "vitest";
import { chooseTrial } from "../src/offline/select.ts";

test.each([
  [
    "the highest estimate, where lower bounds nearly tie",
    [
      [1, 0.9],
      [2, 1],
      [2.6, 0.8],
      [3, 0.5],
    ],
    2,
  ],
  [
    "none whose evidence is inadequate",
    [
      [1, 0.9],
      [3, 2, false],
    ],
    0,
  ],
  [
    "the likeliest gain, where no bound is above zero",
    [
      [0.1, -0.1],
      [1, -0.2],
      [1.5, -1],
    ],
    1,
  ],
  [
    "the gentlest, where none looks like a gain",
    [
      [-0.1, -0.2],
      [-0.05, -1],
    ],
    0,
  ],
])("the boldness chosen is %s", (_, rows, expected) => {
  const trials = rows.map(([value, lower, adequate = true], boldness) => ({
    boldness,
    evaluation: { adequate, improvement: { value, lower }, zScore: (2 * value) / (value - lower) },
  }));
  expect(chooseTrial(trials).boldness).toBe(expected);
});
