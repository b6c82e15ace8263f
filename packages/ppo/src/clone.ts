import { checkNumber, createPause, Random } from "@lp/core";
import { pick, tf } from "@lp/tensor";
import type { ActorCritic } from "./actor-critic.ts";
import { Descent } from "./descent.ts";
import { type Demonstration, packSteps } from "./logged.ts";
import { crossEntropy } from "./losses.ts";
import { positiveInteger } from "./settings.ts";

/** Options of {@link cloneBehavior}. */
export interface CloneOptions {
  /** @defaultValue 5 */
  epochs?: number;
  /** @defaultValue 64 */
  batchSize?: number;
  /** @defaultValue 0.001 */
  learningRate?: number;
  /** Keeps the clone of a rigid logger random enough for PPO to explore from. @defaultValue 0.2 */
  entropyWeight?: number;
  /** @defaultValue 0 */
  seed?: number;
}

/**
 * Fits the actor to logged choices by maximum likelihood, as a warm start, and returns the mean
 * log-probability that it then gives them.
 */
export async function cloneBehavior(
  policy: ActorCritic,
  demonstrations: readonly Demonstration[],
  options: CloneOptions = {},
): Promise<{ logLikelihood: number }> {
  const {
    epochs = 5,
    batchSize = 64,
    learningRate = 1e-3,
    entropyWeight = 0.2,
    seed = 0,
  } = options;
  checkNumber("epochs", epochs, positiveInteger);
  checkNumber("batchSize", batchSize, positiveInteger);
  checkNumber("entropyWeight", entropyWeight, { min: 0 });
  const { table, actions } = packSteps(policy.scorer, demonstrations);
  const random = Random.fromSeed(seed, "cloning");
  const descent = new Descent(
    policy,
    { learningRate, maxGradientNorm: 1 },
    ({ logProbabilities }, [chosen], weight) => {
      const entropy = crossEntropy(tf.exp(logProbabilities), logProbabilities);
      return tf.neg(tf.add(tf.mean(pick(logProbabilities, chosen)), tf.mul(entropy, weight)));
    },
  );
  try {
    descent.load(table, table.rows, [actions]);
    const pause = createPause();
    for (let epoch = 0; epoch < epochs; epoch++) {
      await pause();
      descent.pass(batchSize, random, entropyWeight);
    }
  } finally {
    descent.dispose();
  }
  const { probabilities } = await policy.assessRows(table);
  const total = actions.reduce(
    (sum, action, row) => sum + Math.log(probabilities[row * policy.scorer.actions + action]),
    0,
  );
  return { logLikelihood: total / actions.length };
}
