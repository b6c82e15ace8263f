import { checkNumber } from "@lp/core";
import { type Activation, dense, init, type ParameterSpec, tf } from "@lp/tensor";

/** One named part of an observation. */
export interface Field {
  /** How many numbers it has, in all or for each candidate. */
  size: number;
  /** It has `size` numbers for each candidate on offer, and arrives as `[rows, actions, size]`. */
  perCandidate?: boolean;
  /** It holds indices, and arrives as int32. */
  integer?: boolean;
}

/** Weights or inputs, by name. */
export type Tensors = Record<string, tf.Tensor>;

/** The actor's score q(s, a) of eq. 19 and the critic's value V(s), as one function of weights. */
export interface Scorer {
  /** The most candidates that one observation can offer. */
  actions: number;
  fields: Readonly<Record<string, Field>>;
  parameters: Readonly<Record<string, ParameterSpec>>;
  /**
   * @param inputs Each field as `[rows, size]` or `[rows, actions, size]`, and `mask` `[rows, actions]`.
   * @returns `scores` `[rows, actions]` and `values` `[rows]`.
   */
  forward(weights: Tensors, inputs: Tensors): { scores: tf.Tensor; values: tf.Tensor };
}

/** A stack of dense layers, as a part to build a {@link Scorer} from. */
export interface Perceptron {
  parameters: Record<string, ParameterSpec>;
  /** `[…, sizes[0]]` to `[…, sizes.at(-1)]` */
  apply(weights: Tensors, input: tf.Tensor): tf.Tensor;
}

/**
 * Starts orthogonal, with gain √2 in the hidden layers. An `outputGain` of 0.01 starts a policy
 * near uniform (Huang et al. 2022, "The 37 Implementation Details of PPO").
 */
export function perceptron(
  name: string,
  sizes: readonly number[],
  { activation = "tanh", outputGain = 1 }: { activation?: Activation; outputGain?: number } = {},
): Perceptron {
  for (const size of sizes) checkNumber(`A size of the ${name}`, size, { integer: true, min: 1 });
  const layers = sizes.slice(1).map((outputs, layer) => ({
    key: `${name}${layer}`,
    shape: [sizes[layer], outputs],
    last: layer === sizes.length - 2,
  }));
  return {
    parameters: Object.fromEntries(
      layers.flatMap(({ key, shape, last }) => [
        [key, { shape, init: init.orthogonal(last ? outputGain : Math.SQRT2) }],
        [`${key}Bias`, { shape: [shape[1]] }],
      ]),
    ),
    apply: (weights, input) =>
      layers.reduce(
        (x, { key, last }) =>
          dense(x, weights[key], weights[`${key}Bias`], last ? "linear" : activation),
        input,
      ),
  };
}

/** Options of {@link vectorScorer}. */
export interface VectorScorerOptions {
  stateSize: number;
  actions: number;
  /** Of the actor and, separately, the critic. @defaultValue [64, 64] */
  hidden?: readonly number[];
  /** @defaultValue `tanh` */
  activation?: Activation;
}

/** For a fixed list of actions. It reads a plain vector, or `{ state, mask }`. */
export function vectorScorer(options: VectorScorerOptions): Scorer {
  const { stateSize, actions, hidden = [64, 64], activation } = options;
  const actor = perceptron("actor", [stateSize, ...hidden, actions], {
    activation,
    outputGain: 0.01,
  });
  const critic = perceptron("critic", [stateSize, ...hidden, 1], { activation });
  return {
    actions,
    fields: { state: { size: stateSize } },
    parameters: { ...actor.parameters, ...critic.parameters },
    forward: (weights, { state }) => ({
      scores: actor.apply(weights, state),
      values: tf.reshape(critic.apply(weights, state), [-1]),
    }),
  };
}

/** Options of {@link candidateScorer}. */
export interface CandidateScorerOptions extends VectorScorerOptions {
  /** How many numbers describe each candidate. `actions` is the most candidates at once. */
  featureSize: number;
}

/**
 * For candidates that change from step to step. It reads `{ state, candidates }`, and scores each
 * candidate by its features and not its place, so it can choose among items that it has never seen.
 */
export function candidateScorer(options: CandidateScorerOptions): Scorer {
  const { stateSize, featureSize, actions, hidden = [64, 64], activation } = options;
  const width = hidden[hidden.length - 1];
  const query = perceptron("query", [stateSize, ...hidden], { activation, outputGain: 0.01 });
  const key = perceptron("key", [featureSize, ...hidden], { activation });
  const critic = perceptron("critic", [stateSize, ...hidden, 1], { activation });
  return {
    actions,
    fields: { state: { size: stateSize }, candidates: { size: featureSize, perCandidate: true } },
    parameters: { ...query.parameters, ...key.parameters, ...critic.parameters },
    forward(weights, { state, candidates }) {
      const queries = tf.reshape(query.apply(weights, state), [-1, 1, width]);
      return {
        scores: tf.sum(tf.mul(key.apply(weights, candidates), queries), -1),
        values: tf.reshape(critic.apply(weights, state), [-1]),
      };
    },
  };
}
