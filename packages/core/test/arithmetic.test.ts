import { argmax, dot, mean, percent, sigmoid, sum } from "@lp/core";
import { expect, test } from "vitest";

test("sums are in double precision, whatever holds the values", () => {
  expect(sum(Float32Array.of(2 ** 24, 1, 1))).toBe(2 ** 24 + 2);
  expect(mean([1, 2, 6])).toBe(3);
  expect(dot([1, 2, 3], [4, 5, 6])).toBe(32);
});

test("argmax counts from the start of its row, and takes the first of equals", () => {
  expect(argmax([1, 3, 3, 2])).toBe(1);
  expect(argmax([9, 9, -2, -1, 9], 2, 2)).toBe(1);
});

test("a logit becomes a probability, and that a percentage", () => {
  expect(percent(sigmoid(Math.log(3)))).toBe("75%");
  expect(percent(0.2564, 1)).toBe("25.6%");
  expect([sigmoid(-1000), sigmoid(1000)]).toEqual([0, 1]);
});
