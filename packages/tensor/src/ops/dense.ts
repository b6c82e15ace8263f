import { tf } from "../tf.ts";
import { checkShape, defineGradient, hasKernel, runKernel } from "./fused.ts";

/** What {@link dense} applies to its sums. */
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
  const [inputs, outputs] = weights.shape.slice(-2);
  const members = weights.shape.slice(0, -2).slice(-1);
  const ensemble = members.length > 0;
  const leading = ensemble
    ? [...(x.rank > 2 ? members : []), x.shape[x.rank - 2]]
    : x.shape.slice(0, -1);
  checkShape("dense", "weights", weights, [...members, inputs, outputs]);
  checkShape("dense", "x", x, [...leading, inputs]);
  checkShape("dense", "bias", bias, [...members, outputs]);
  return tf.tidy(() => {
    const rows = ensemble ? x : tf.reshape(x, [tf.util.sizeFromShape(leading), inputs]);
    const y =
      hasKernel("Dense") && inputs > 0
        ? runKernel("Dense", { x: rows, weights, bias }, { activation })
        : plainDense(rows, weights, bias, activation);
    return ensemble ? y : tf.reshape(y, [...leading, outputs]);
  });
}

function plainDense(
  x: tf.Tensor,
  weights: tf.Tensor,
  bias: tf.Tensor | undefined,
  activation: Activation,
): tf.Tensor {
  const stacked = x.rank < weights.rank ? tf.tile(tf.expandDims(x), [weights.shape[0], 1, 1]) : x;
  const product = tf.matMul(stacked, weights);
  const sum = bias ? tf.add(product, tf.expandDims(bias, -2)) : product;
  return activation === "linear" ? sum : tf[activation](sum);
}

defineGradient<{ activation: Activation }>(
  "Dense",
  ["x", "weights"],
  (dy, { x, weights, y }, { activation }) => {
    const dSum =
      activation === "linear" ? dy : runKernel("ActivationGradient", { dy, y }, { activation });
    const shared = x.rank < weights.rank;
    return {
      x: () => {
        const dx = tf.matMul(dSum, weights, false, true);
        return shared ? tf.sum(dx, 0) : dx;
      },
      weights: () => tf.matMul(shared ? tf.expandDims(x) : x, dSum, true, false),
      bias: () => tf.sum(dSum, -2),
    };
  },
);
