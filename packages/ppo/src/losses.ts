import { tf } from "@lp/tensor";

/**
 * The most that a step can add to the clipped objective: A + ε|A|. With it,
 * min(rA, clip(r, 1 − ε, 1 + ε)A) is simply min(rA, ceiling).
 */
export function surrogateCeiling(advantage: number, clip: number): number {
  return clip === Infinity ? 1e30 : advantage + clip * Math.abs(advantage);
}

/**
 * Eq. 21, to be maximized. Every argument is `[rows]`.
 *
 * Schulman et al. (2017), "Proximal Policy Optimization Algorithms".
 */
export function clippedSurrogate(
  logRatios: tf.Tensor,
  advantages: tf.Tensor,
  ceilings: tf.Tensor,
): tf.Tensor {
  return tf.mean(tf.minimum(tf.mul(tf.exp(logRatios), advantages), ceilings));
}

/** The mean over rows of −Σ p log q. Both arguments are `[rows, actions]`. */
export function crossEntropy(probabilities: tf.Tensor, logProbabilities: tf.Tensor): tf.Tensor {
  return tf.mul(tf.sum(tf.mul(probabilities, logProbabilities)), -1 / probabilities.shape[0]);
}

/** Both arguments are `[rows]`. */
export function meanSquaredError(values: tf.Tensor, targets: tf.Tensor): tf.Tensor {
  return tf.mean(tf.square(tf.sub(values, targets)));
}
