import { checkNumber, mean, Random } from "@lp/core";
import type { Predict, RegressionData, Regressor } from "@lp/ope";
import { Adam, compile, gatherRows, pick, tf, toTensor } from "@lp/tensor";
import { drawBatch, inRounds } from "./loop.ts";
import { forward, inputTable, Network, type SavedNetwork } from "./network.ts";

/** The options of {@link neuralRegressor}. */
export interface NeuralRegressorOptions {
  /** Gradient steps for each of FQE's fits. @defaultValue 200 */
  steps?: number;
  /** @defaultValue 64 */
  hidden?: number;
  /** @defaultValue 1 */
  seed?: number;
}

const batchSize = 256;

/**
 * A small network as the regressor of `@lp/ope`'s fitted Q evaluation. Each fit starts from the
 * weights of the one before, whose targets were alike. Nothing stays on the device between calls.
 */
export function neuralRegressor({
  steps = 200,
  hidden = 64,
  seed = 1,
}: NeuralRegressorOptions = {}): Regressor {
  checkNumber("steps", steps, { integer: true, min: 1 });
  checkNumber("hidden", hidden, { integer: true, min: 1 });
  return (data) => {
    const shape = { members: 1, inputs: data.stateSize, hidden, outputs: data.actionCount };
    const random = Random.fromSeed(seed, "regressor");
    let start: number | Float32Array = seed;
    return async (target) => {
      const center = mean(target);
      const unit = Math.sqrt(mean(target.map((value) => (value - center) ** 2)));
      const scaled = Float32Array.from(target, (value) => (unit > 0 ? (value - center) / unit : 0));
      const fitted = await descend(new Network(shape, start), data, scaled, steps, random);
      start = fitted.weights;
      return predictor(fitted, center, unit);
    };
  };
}

/** Fits `network` by least squares, and disposes of it. */
async function descend(
  network: Network,
  data: RegressionData,
  target: Float32Array,
  steps: number,
  random: Random,
): Promise<SavedNetwork> {
  const adam = new Adam(network.parameters);
  const state = toTensor(inputTable(data.state, data.rows));
  const update = compile((batch: tf.Tensor, action: tf.Tensor, wanted: tf.Tensor) =>
    adam.minimize((weights) => {
      const q = pick(forward(weights, gatherRows(state, batch)), action);
      return { loss: tf.mean(tf.square(tf.sub(q, wanted))) };
    }),
  );
  const rows = data.action.map((_, row) => row);
  try {
    await inRounds({ stage: "Fitting values", steps, learningRate: 0.005 }, async (count, rate) => {
      adam.setLearningRate(rate);
      for (let step = 0; step < count; step++) {
        const batch = drawBatch(rows, batchSize, random);
        update.run(
          batch,
          batch.map((row) => data.action[row]),
          Float32Array.from(batch, (row) => target[row]),
        );
      }
    });
    return await network.export();
  } finally {
    for (const owned of [update, adam, state, network]) owned.dispose();
  }
}

function predictor({ shape, weights }: SavedNetwork, center: number, unit: number): Predict {
  return async ({ rows, state }) => {
    const network = new Network(shape, weights);
    const values = new Float64Array(rows * shape.outputs);
    try {
      await network.eachRow(state, rows, (row, q, start) => {
        for (let action = 0; action < shape.outputs; action++) {
          values[row * shape.outputs + action] = center + unit * q[start + action];
        }
      });
      return values;
    } finally {
      network.dispose();
    }
  };
}
