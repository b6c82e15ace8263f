import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  dense,
  dotRows,
  gatherRows,
  gru,
  maskedLogSoftmax,
  pick,
  stopGradient,
  sumRows,
  tf,
  useBackend,
} from "../src/index.ts";
import { expectParity, integers } from "./compare.ts";

const size = (max) => fc.integer({ min: 1, max });
const check = (numRuns, arbitraries, body) =>
  fc.assert(fc.asyncProperty(...arbitraries, body), { numRuns });
const activation = fc.constantFrom("linear", "relu", "tanh", "sigmoid");

describe("on simd, a fused op has its definition's value and gradient", () => {
  test("dense", () =>
    check(30, [size(9), size(40), size(70), activation], (rows, inputs, outputs, name) =>
      expectParity([[rows, 2, inputs], [inputs, outputs], [outputs]], (x, w, b) =>
        dense(x, w, b, name),
      ),
    ));

  test("an ensemble, with shared and separate inputs", () =>
    check(20, [size(4), size(20), size(70), size(40)], (members, rows, width, outputs) =>
      expectParity(
        [
          [rows, 3],
          [members, 3, width],
          [members, width],
          [members, width, outputs],
        ],
        (x, first, bias, second) => dense(dense(x, first, bias, "relu"), second),
      ),
    ));

  test.each([
    [1, 300, 70],
    [133, 131, 37],
    [3, 5, 1100],
    [261, 33, 161],
  ])("dense past one block: %i × %i × %i", (rows, inputs, outputs) =>
    expectParity([[rows, inputs], [inputs, outputs], [outputs]], (x, w, b) =>
      dense(tf.relu(x), w, b),
    ),
  );

  test("gru, with padding and a starting state", () =>
    check(15, [size(11), size(5), size(21)], (batch, steps, hidden) =>
      expectParity(
        [[batch, steps, 3 * hidden], [hidden, 3 * hidden], [3 * hidden], [batch, hidden]],
        (gates, w, b, initial) =>
          gru(gates, tf.mul(w, 0.3), b, { initial, lengths: integers([batch], 0, steps + 1) }),
      ),
    ));

  test("gru past one block", () =>
    expectParity([[5, 2, 525], [175, 525], [525]], (gates, w, b) => gru(gates, tf.mul(w, 0.1), b)));

  test("rows, with indices that repeat or lie outside the table", () =>
    check(15, [size(9), size(19), size(7), size(5)], async (rows, width, bags, bag) => {
      const indices = () => integers([bags, bag], -1, rows + 1);
      await expectParity([[rows, width, 2]], (table) => gatherRows(table, indices()));
      await expectParity(
        [
          [rows, width],
          [bags, bag],
        ],
        (table, weights) => sumRows(table, indices(), weights),
      );
      await expectParity(
        [
          [rows, width],
          [bags, width],
        ],
        (table, queries) => dotRows(table, indices(), queries),
      );
    }));

  test("many rows", () =>
    expectParity(
      [
        [7, 65],
        [900, 3],
      ],
      (table, weights) => sumRows(table, integers([900, 3], -1, 7), weights),
    ));

  test("choices", () =>
    check(20, [size(3), size(7), size(19)], async (members, rows, choices) => {
      const shapes = [[members, rows, choices]];
      await expectParity(shapes, (logits) =>
        maskedLogSoftmax(logits, integers([rows, choices], 0, 2)),
      );
      await expectParity(shapes, (logits) => maskedLogSoftmax(logits));
      await expectParity(shapes, (values) => pick(values, integers([rows], -1, choices)));
      await expectParity(shapes, (values) => pick(values, tf.argMax(values, -1)));
    }));
});

describe.each(["simd", "cpu"])("on %s", (backend) => {
  const read = async (compute) => {
    await useBackend(backend);
    return Array.from(await tf.tidy(compute).data());
  };

  test("1,400 extreme logits give a distribution, and a masked favourite gets none of it", async () => {
    const logits = Array.from({ length: 1400 }, (_, at) =>
      at === 0 ? Infinity : 3e4 * Math.sin(at),
    );
    const probabilities = await read(() =>
      tf.exp(maskedLogSoftmax(tf.tensor(logits), tf.tensor(logits.map((_, at) => Number(at > 0))))),
    );
    expect(probabilities[0]).toBe(0);
    expect(probabilities.reduce((sum, value) => sum + value)).toBeCloseTo(1, 5);
  });

  test("a row with nothing allowed has no probability anywhere", async () => {
    expect(await read(() => tf.exp(maskedLogSoftmax(tf.ones([3]), tf.zeros([3]))))).toEqual([
      0, 0, 0,
    ]);
  });

  test("integers above 2²⁴ are gathered exactly", async () => {
    const table = () => tf.tensor([2 ** 30 + 1, -7], [2], "int32");
    expect(await read(() => gatherRows(table(), tf.tensor([1, 0, -1], [3], "int32")))).toEqual([
      -7,
      2 ** 30 + 1,
      0,
    ]);
  });

  test("no gradient passes stopGradient", async () => {
    expect(await read(() => tf.grad((x) => tf.mul(x, stopGradient(x)))(tf.tensor([3])))).toEqual([
      3,
    ]);
  });

  test("NaN in a layer's input reaches its output", async () => {
    const x = () => tf.tensor([[Number.NaN, 0, 0, 0]]);
    expect(await read(() => dense(x(), tf.ones([4, 40]), undefined, "relu"))).toEqual(
      Array(40).fill(Number.NaN),
    );
  });

  test("wrong shapes are named", async () => {
    await expect(read(() => dense(tf.ones([2, 3]), tf.ones([4, 5])))).rejects.toThrow(
      "dense: x must be float32 [2,4]; got float32 [2,3].",
    );
    await expect(read(() => pick(tf.ones([2, 3]), tf.ones([2])))).rejects.toThrow(
      "pick: indices must be int32 [2]",
    );
    await expect(read(() => maskedLogSoftmax(tf.ones([2, 3]), tf.ones([2, 1])))).rejects.toThrow(
      "mask must be float32 [2,3]",
    );
  });
});
