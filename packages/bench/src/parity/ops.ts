import {
  compile,
  dense,
  dotRows,
  gatherRows,
  gru,
  init,
  maskedLogSoftmax,
  Parameters,
  pick,
  sumRows,
  tf,
  toTensor,
} from "@lp/tensor";
import type { Numbers } from "./models.ts";

/** Integers from `low` up to `end`, in no simple order. */
function scattered(shape: number[], low: number, end: number): tf.Tensor {
  const values = new Int32Array(tf.util.sizeFromShape(shape)).map(
    (_, at) => low + (((at * at + 7 * at) % 1009) % (end - low)),
  );
  return toTensor({ values, shape });
}

/** Cases that the models do not reach: sizes past one workgroup, and indices outside a table. */
const cases: Record<string, [shapes: number[][], op: (...inputs: tf.Tensor[]) => tf.Tensor]> = {
  dense: [
    [
      [9, 5],
      [2, 5, 35],
      [2, 35],
    ],
    (x, weights, bias) => dense(x, weights, bias, "sigmoid"),
  ],
  gru: [
    [[3, 3, 201], [67, 201], [201], [3, 67]],
    (gates, weights, bias, initial) =>
      gru(gates, weights, bias, { initial, lengths: toTensor(Int32Array.of(0, 3, 2)) }),
  ],
  // tfjs's own gradient of a lookup is reported to drop indices on large inputs (tensorflow/tfjs#8174).
  gatherRows: [[[131, 2]], (table) => gatherRows(table, scattered([9000], -1, 132))],
  sumRows: [
    [
      [6, 5],
      [7, 3],
    ],
    (table, weights) => sumRows(table, scattered([7, 3], -1, 7), weights),
  ],
  dotRows: [
    [
      [6, 5],
      [7, 5],
    ],
    (table, queries) => dotRows(table, scattered([7, 3], -1, 7), queries),
  ],
  maskedLogSoftmax: [
    [[2, 70, 3]],
    (logits) => tf.exp(maskedLogSoftmax(logits, tf.cast(scattered([70, 3], 0, 2), "bool"))),
  ],
  pick: [[[2, 70, 3]], (values) => pick(values, scattered([70], -1, 3))],
};

/** Each fused op's value, and the gradient of its sum of squares, on the backend in use. */
export async function opResults(): Promise<Numbers> {
  const results: Numbers = {};
  for (const [name, [shapes, op]] of Object.entries(cases)) {
    const parameters = new Parameters(
      Object.fromEntries(shapes.map((shape, at) => [`x${at}`, { shape, init: init.normal(0.3) }])),
      1,
    );
    const run = compile(() =>
      parameters.gradient((weights) => {
        const value = op(...Object.values(weights));
        return { value, loss: tf.sum(tf.square(value)) };
      }),
    );
    const { value, gradient } = await run.read();
    Object.assign(results, { [`${name} value`]: value, [`${name} gradient`]: gradient });
    for (const owned of [run, parameters]) owned.dispose();
  }
  return results;
}
