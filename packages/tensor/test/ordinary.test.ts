import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stopGradient, tf, useBackend } from "../src/index.ts";
import { expectParity, integers } from "./compare.ts";

const shape = fc.array(fc.integer({ min: 1, max: 7 }), { minLength: 1, maxLength: 4 });
const flags = fc.array(fc.boolean(), { minLength: 4, maxLength: 4 });
const check = (arbitraries, body) =>
  fc.assert(fc.asyncProperty(...arbitraries, body), { numRuns: 12 });
const positive = (x) => tf.add(tf.abs(x), 0.5);
const asFloat = (x, value) => tf.add(tf.cast(value, "float32"), tf.sum(tf.mul(x, 0)));

describe("on simd, tfjs's own ops agree with its cpu backend", () => {
  test.each([
    "neg",
    "abs",
    "square",
    "exp",
    "expm1",
    "tanh",
    "sigmoid",
    "softplus",
    "relu",
    "floor",
    "softmax",
    "logSoftmax",
    "sin",
    "elu",
  ])("%s", (name) => expectParity([[3, 23]], (x) => tf[name](x)));

  test.each(["sqrt", "rsqrt", "log", "log1p", "reciprocal"])("%s", (name) =>
    expectParity([[3, 23]], (x) => tf[name](positive(x))),
  );

  test.each(["add", "sub", "mul", "div", "pow"])("%s, with broadcasting", (name) =>
    check([shape, flags, flags], (full, first, second) =>
      expectParity(
        [first, second].map((keep) => full.map((length, axis) => (keep[axis] ? length : 1))),
        (a, b) => tf[name](positive(a), positive(b)),
      ),
    ),
  );

  test.each(["minimum", "maximum", "squaredDifference"])("%s", (name) =>
    expectParity(
      [
        [5, 7],
        [5, 7],
      ],
      (a, b) => tf[name](a, b),
    ),
  );

  test.each([
    "equal",
    "notEqual",
    "less",
    "lessEqual",
    "greater",
    "greaterEqual",
    "add",
    "sub",
    "mul",
    "floorDiv",
  ])("%s of integers", (name) =>
    expectParity([[1]], (x) =>
      asFloat(x, tf[name](integers([9, 5], -3, 4), integers([5], 1, 4, 2))),
    ),
  );

  test("where, logic, clipping and casts", () =>
    expectParity([[4, 9], [9]], (a, b) => {
      const [mine, theirs] = [a, b].map((x) => tf.greater(stopGradient(x), 0));
      const condition = tf.logicalOr(
        tf.logicalAnd(mine, theirs),
        tf.cast(tf.cast(integers([4, 1], 0, 2), "float32"), "bool"),
      );
      return tf.where(condition, tf.clipByValue(a, -0.3, 0.4), b);
    }));

  test.each(["sum", "mean", "max", "min", "logSumExp"])("%s over any axes", (name) =>
    check([shape, flags, fc.boolean()], (full, chosen, keep) =>
      expectParity([full], (x) =>
        tf[name](
          x,
          [...full.keys()].filter((axis) => chosen[axis] || full.length === 1),
          keep,
        ),
      ),
    ),
  );

  test("argMax", () =>
    check([shape, fc.nat()], (full, axis) =>
      expectParity([full], (x) => asFloat(x, tf.argMax(stopGradient(x), axis % full.length))),
    ));

  test("transposes, slices, pads, joins and tiles", () =>
    check([shape, fc.nat()], async (full, number) => {
      const axis = number % full.length;
      const order = full.map((_, at) => (at + number) % full.length);
      await expectParity([full], (x) => tf.transpose(x, order));
      await expectParity([full], (x) =>
        tf.slice(
          x,
          full.map((length, at) => (at === axis ? length >> 1 : 0)),
        ),
      );
      await expectParity([full, full.with(axis, 2)], (a, b) => tf.concat([a, b, a], axis));
      await expectParity([full], (x) => tf.stack(tf.unstack(x, axis).reverse(), order[0]));
      await expectParity([full], (x) =>
        tf.tile(
          x,
          order.map((at) => 1 + ((at + 1) % 3)),
        ),
      );
    }));

  test("matMul with transposes", () =>
    check(
      [fc.array(fc.integer({ min: 1, max: 45 }), { minLength: 3, maxLength: 3 }), flags],
      ([rows, depth, columns], [first, second]) =>
        expectParity(
          [
            first ? [2, depth, rows] : [2, rows, depth],
            second ? [2, columns, depth] : [2, depth, columns],
          ],
          (a, b) => tf.matMul(a, b, first, second),
        ),
    ));

  test.each([
    [1, 150, 70],
    [70, 150, 1],
    [1, 5, 1],
    [6, 150, 64],
  ])("matMul of vectors and of whole tiles, %i × %i × %i", async (rows, depth, columns) => {
    for (const [first, second] of [
      [0, 0],
      [0, 1],
      [1, 0],
      [1, 1],
    ]) {
      const shapes = [
        first ? [depth, rows] : [rows, depth],
        second ? [columns, depth] : [depth, columns],
      ];
      await expectParity(shapes, (a, b) => tf.matMul(a, b, first === 1, second === 1));
    }
  });

  test("a transpose of many axes", () =>
    expectParity([[2, 3, 2, 2, 3, 2, 2, 5]], (x) => tf.transpose(x)));

  test("sizes that are split among tasks", async () => {
    await expectParity(
      [
        [301, 3, 111],
        [3, 1],
      ],
      (a, b) => tf.mean(tf.tanh(tf.mul(a, b)), 0),
    );
    await expectParity([[301, 333]], (x) => tf.sum(tf.transpose(x), 1));
  });
});

test.each([
  ["exp", Math.exp, [-80, -1e-6, 0.3, 80, -Infinity, Infinity, Number.NaN]],
  ["expm1", Math.expm1, [-30, -1e-6, 1e-20, 0.3, 20]],
  ["log", Math.log, [1e-30, 0.7, 1, 1.0001, 1e30, 0, -1, Infinity, Number.NaN]],
  ["log1p", Math.log1p, [1e-12, -0.999, 3, -1, Infinity]],
  ["tanh", Math.tanh, [1e-9, -0.01, 0.6, -5, 1e4, -Infinity, Number.NaN]],
  ["sigmoid", (x) => 1 / (1 + Math.exp(-x)), [-60, 0, 3, 1e4, -1e4, Number.NaN]],
  [
    "softplus",
    (x) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x))),
    [-40, 0, 2, 1e4, Number.NaN],
  ],
])("%s is right to a millionth of its value, and at the extremes", async (name, exact, points) => {
  await useBackend("simd");
  const values = await tf.tidy(() => tf[name](tf.tensor(points))).data();
  for (const [at, point] of points.entries()) {
    const expected = Math.fround(exact(Math.fround(point)));
    if (expected === 0 || !Number.isFinite(expected)) expect(values[at]).toBe(expected);
    else expect(Math.abs(values[at] / expected - 1)).toBeLessThan(1e-6);
  }
});

test("a sum of three million values keeps its precision", async () => {
  await useBackend("simd");
  const [mean] = await tf.tidy(() => tf.mean(tf.fill([3e6], 1000.1))).data();
  expect(mean).toBeCloseTo(1000.1, 3);
});

test("empty tensors pass through", async () => {
  await useBackend("simd");
  const empty = tf.zeros([0, 3]);
  expect(tf.matMul(tf.add(empty, 1), tf.ones([3, 2])).shape).toEqual([0, 2]);
  expect(Array.from(await tf.matMul(empty, empty, true).data())).toEqual(Array(9).fill(0));
  expect(Array.from(await tf.sum(empty, 0).data())).toEqual([0, 0, 0]);
});
