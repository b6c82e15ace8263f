import { tf } from "../tf.ts";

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
  return tf.tidy(() => {
    const allowed = mask ? tf.notEqual(mask, 0) : tf.scalar(true);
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
  return tf.tidy(() => {
    const choices = tf.range(0, values.shape[values.rank - 1], 1, "int32");
    return tf.sum(tf.where(tf.equal(tf.expandDims(indices, -1), choices), values, 0), -1);
  });
}
