import { dense, tf } from "@lp/tensor";

/** The tensors of eq. 6. */
export interface Matching {
  /** s: `[batch, stateSize]` */
  state: tf.Tensor;
  /** e: `[batch, candidates, resourceSize]` */
  resources: tf.Tensor;
  /** W_m: `[stateSize, resourceSize]` */
  weights: tf.Tensor;
  /** α − ρ: `[batch, candidates]` */
  gap: tf.Tensor;
  /** C: `[batch, candidates]` */
  coverage: tf.Tensor;
  /** λ₁ and λ₂, fixed or learned. */
  gapWeight: tf.Tensor | number;
  coverageWeight: tf.Tensor | number;
}

/** sᵀ W e over the last axis. The other axes of `state` and `resources` broadcast. */
export function bilinear(state: tf.Tensor, weights: tf.Tensor, resources: tf.Tensor): tf.Tensor {
  return tf.tidy(() => tf.sum(tf.mul(dense(state, weights), resources), -1));
}

/** Eq. 6 of Xu & Yin: M = sᵀ W_m e + λ₁(1 − |α − ρ|) + λ₂ C, as `[batch, candidates]`. */
export function matchingScore(matching: Matching): tf.Tensor {
  const { state, resources, weights, gap, coverage, gapWeight, coverageWeight } = matching;
  return tf.tidy(() => {
    const fit = tf.mul(tf.sub(1, tf.abs(gap)), gapWeight);
    const similarity = bilinear(tf.expandDims(state, 1), weights, resources);
    return tf.add(similarity, tf.add(fit, tf.mul(coverage, coverageWeight)));
  });
}
