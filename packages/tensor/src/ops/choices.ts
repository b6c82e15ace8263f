import { tf } from "../tf.ts";
import { checkShape, defineGradient, hasKernel, runKernel, stopGradient } from "./fused.ts";

/** The log-probability of a masked choice: finite, so that p × log p is 0 and not NaN. */
export const maskedLogProbability = -1e30;

/**
 * Log-softmax over the last axis, among the choices that `mask` allows. The others get −1e30 and
 * no gradient, so a row in which nothing is allowed has probabilities of zero throughout.
 *
 * @param logits `[…, choices]`
 * @param mask Non-zero where allowed. Its shape is that of `logits`, less any leading axes.
 */
export function maskedLogSoftmax(logits: tf.Tensor, mask?: tf.Tensor): tf.Tensor {
  checkShape("maskedLogSoftmax", "logits", logits, logits.shape);
  return tf.tidy(() => {
    const flags = mask ? tf.cast(stopGradient(mask), "float32") : tf.ones(logits.shape.slice(-1));
    checkShape("maskedLogSoftmax", "mask", flags, logits.shape.slice(-Math.max(flags.rank, 1)));
    if (hasKernel("MaskedLogSoftmax"))
      return runKernel("MaskedLogSoftmax", { logits, mask: flags });
    const allowed = tf.notEqual(flags, 0);
    const kept = tf.where(allowed, logits, maskedLogProbability);
    return tf.where(allowed, tf.logSoftmax(kept), maskedLogProbability);
  });
}

/**
 * One entry from each row of `values`, such as Q(s, a) or log π(a | s).
 *
 * @param values `[…, choices]`
 * @param indices int32, of shape `[…]` less any leading axes. An index of −1 gives 0.
 * @returns `[…]`
 */
export function pick(values: tf.Tensor, indices: tf.Tensor): tf.Tensor {
  checkShape("pick", "values", values, values.shape);
  checkShape("pick", "indices", indices, values.shape.slice(-1 - indices.rank, -1), "int32");
  return tf.tidy(() => {
    const chosen = stopGradient(indices);
    if (hasKernel("Pick"))
      return runKernel("Pick", { values, indices: chosen }, { shape: values.shape });
    const choices = tf.range(0, values.shape[values.rank - 1], 1, "int32");
    return tf.sum(tf.where(tf.equal(tf.expandDims(chosen, -1), choices), values, 0), -1);
  });
}

defineGradient("MaskedLogSoftmax", ["mask"], (dy, { mask, y }) => ({
  logits: () => runKernel("MaskedLogSoftmaxGradient", { dy, y, mask }),
}));

defineGradient<{ shape: number[] }>("Pick", ["indices"], (dy, { indices }, attributes) => ({
  values: () => runKernel("PickGradient", { dy, indices }, attributes),
}));
