import { Random } from "@lp/core";
import { Adam } from "./adam.ts";
import { compile } from "./compile.ts";
import { uniform } from "./init.ts";
import { maskedLogSoftmax, pick } from "./ops/choices.ts";
import { dense } from "./ops/dense.ts";
import { gru } from "./ops/gru.ts";
import { gatherRows } from "./ops/rows.ts";
import { type ParameterSpec, Parameters } from "./parameters.ts";
import { tf } from "./tf.ts";

type Weights = Record<string, tf.Tensor>;

/** A model to try a backend on, which classifies rows of an embedding table. */
interface Probe {
  shapes: Record<string, number[]>;
  logits(weights: Weights, rows: tf.Tensor): tf.Tensor;
}

const classes = 12;

/** The size of the default CQL ensemble. */
const ensemble: Probe = {
  shapes: {
    table: [classes, 32],
    first: [5, 32, 128],
    second: [5, 128, 128],
    third: [5, 128, classes],
  },
  logits({ table, first, second, third }, rows) {
    const hidden = dense(gatherRows(table, rows), first, undefined, "relu");
    return dense(dense(hidden, second, undefined, "relu"), third);
  },
};

/** Small, of odd sizes, and made of every kind of fused op. */
const recurrent: Probe = {
  shapes: { table: [classes, 3, 21], hidden: [7, 21], bias: [21], output: [2, 21, classes] },
  logits({ table, hidden, bias, output }, rows) {
    const states = gru(gatherRows(table, rows), hidden, bias);
    return dense(tf.reshape(states, [-1, 21]), output, undefined, "tanh");
  },
};

/** Hands `use` a function that takes some training steps and resolves to the last one's logits. */
async function train<Result>(
  probe: Probe,
  batchSize: number,
  use: (steps: (count: number) => Promise<Float32Array>) => Promise<Result>,
): Promise<Result> {
  const specs = Object.entries(probe.shapes).map(([name, shape]): [string, ParameterSpec] => [
    name,
    { shape, init: uniform(0.3) },
  ]);
  const parameters = new Parameters(Object.fromEntries(specs), 1);
  const adam = new Adam(parameters, { learningRate: 0.01, epsilon: 1e-4, maxGradientNorm: 1 });
  const step = compile((rows: tf.Tensor) =>
    adam.minimize((weights) => {
      const logits = probe.logits(weights, rows);
      return { logits, loss: tf.neg(tf.mean(pick(maskedLogSoftmax(logits), rows))) };
    }),
  );
  const random = Random.fromSeed(1);
  const rows = new Int32Array(batchSize).map(() => random.integer(classes));
  try {
    return await use(async (count) => {
      for (let done = 1; done < count; done++) step.run(rows);
      return (await step.read(rows)).logits;
    });
  } finally {
    for (const owned of [step, adam, parameters]) owned.dispose();
  }
}

/** What a small model predicts after three training steps on the backend in use. */
export function sampleResult(): Promise<Float32Array> {
  return train(recurrent, 33, (steps) => steps(3));
}

/** Milliseconds for an ensemble's training step on the backend in use, over about a tenth of a second. */
export function timeStep(batchSize: number): Promise<number> {
  return train(ensemble, batchSize, async (steps) => {
    await steps(1);
    for (let count = 1; ; count *= 2) {
      const start = performance.now();
      await steps(count);
      const elapsed = performance.now() - start;
      if (elapsed > 50) return elapsed / count;
    }
  });
}
