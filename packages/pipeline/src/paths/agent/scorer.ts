import { perceptron, type Scorer } from "@lp/ppo";
import { matchingScore } from "@lp/state-encoder";
import { tf } from "@lp/tensor";
import { featureSize, summarySize } from "./offer.ts";

/**
 * The actor's score is eq. 6 plus a small network over each candidate's features, which holds what
 * a bilinear form cannot, such as how often this learner has seen this item.
 *
 * @param embeddings `[items, resourceSize]`, frozen.
 */
export function pathScorer(embeddings: tf.Tensor, stateSize: number, actions: number): Scorer {
  const resourceSize = embeddings.shape[1] as number;
  const extra = perceptron("extra", [featureSize, 32, 1], { outputGain: 0.01 });
  const critic = perceptron("critic", [stateSize + summarySize, 32, 1]);
  const perCandidate = true;
  return {
    actions,
    fields: {
      state: { size: stateSize },
      summary: { size: summarySize },
      items: { size: 1, perCandidate, integer: true },
      gap: { size: 1, perCandidate },
      coverage: { size: 1, perCandidate },
      features: { size: featureSize, perCandidate },
    },
    parameters: {
      matching: { shape: [stateSize, resourceSize] },
      gapWeight: { shape: [1] },
      coverageWeight: { shape: [1] },
      ...extra.parameters,
      ...critic.parameters,
    },
    forward(weights, { state, summary, items, gap, coverage, features }) {
      const flat = (tensor: tf.Tensor): tf.Tensor => tf.reshape(tensor, [-1, actions]);
      const match = matchingScore({
        // Adam moves every entry of W_m alike, so unscaled they would together swamp the rest.
        state: tf.mul(state, 1 / Math.sqrt(stateSize * resourceSize)),
        embeddings,
        items: flat(items),
        weights: weights.matching,
        gap: flat(gap),
        coverage: flat(coverage),
        gapWeight: weights.gapWeight,
        coverageWeight: weights.coverageWeight,
      });
      const context = tf.concat([tf.mul(state, 1 / Math.sqrt(stateSize)), summary], 1);
      return {
        scores: tf.add(match, flat(extra.apply(weights, features))),
        values: tf.reshape(critic.apply(weights, context), [-1]),
      };
    },
  };
}
