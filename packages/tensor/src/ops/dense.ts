import { tf } from "../tf.ts";

export type Activation = "linear" | "relu" | "tanh" | "sigmoid";

/**
 * activation(x · weights + bias), for one network or for every member of an ensemble at once.
 *
 * | `x` | `weights` | `bias` | Result |
 * | --- | --- | --- | --- |
 * | `[…, inputs]` | `[inputs, outputs]` | `[outputs]` | `[…, outputs]` |
 * | `[rows, inputs]` or `[members, rows, inputs]` | `[members, inputs, outputs]` | `[members, outputs]` | `[members, rows, outputs]` |
 */
export function dense(
  x: tf.Tensor,
  weights: tf.Tensor,
  bias?: tf.Tensor,
  activation: Activation = "linear",
): tf.Tensor {
  return tf.tidy(() => {
    const [inputs, outputs] = weights.shape.slice(-2);
    const members = weights.rank === 3 ? weights.shape[0] : 1;
    const stacked =
      weights.rank === 3 && x.rank === 3
        ? x
        : tf.tile(tf.reshape(x, [1, -1, inputs]), [members, 1, 1]);
    const product = tf.matMul(stacked, tf.reshape(weights, [members, inputs, outputs]));
    const sum = bias ? tf.add(product, tf.reshape(bias, [members, 1, outputs])) : product;
    const y = activation === "linear" ? sum : tf[activation](sum);
    return weights.rank === 3 ? y : tf.reshape(y, [...x.shape.slice(0, -1), outputs]);
  });
}
