import { dense, dotRows, tf } from "@lp/tensor";

/** The tensors of eq. 6. */
export interface Matching {
  /** s: `[batch, stateSize]` */
  state: tf.Tensor;
  /** e for every item: `[items, resourceSize]` */
  embeddings: tf.Tensor;
  /** The candidates' rows in `embeddings`: `[batch, candidates]`, int32. */
  items: tf.Tensor;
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

/** Eq. 6 of Xu & Yin: M = sᵀ W_m e + λ₁(1 − |α − ρ|) + λ₂ C, as `[batch, candidates]`. */
export function matchingScore(matching: Matching): tf.Tensor {
  const { state, embeddings, items, weights, gap, coverage, gapWeight, coverageWeight } = matching;
  return tf.tidy(() => {
    const similarity = dotRows(embeddings, items, dense(state, weights));
    const fit = tf.mul(tf.sub(1, tf.abs(gap)), gapWeight);
    return tf.add(similarity, tf.add(fit, tf.mul(coverage, coverageWeight)));
  });
}
