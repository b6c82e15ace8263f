import type { Random } from "@lp/core";
import {
  Adam,
  assign,
  type Compiled,
  compile,
  gatherRows,
  maskedLogSoftmax,
  tf,
  toTensor,
} from "@lp/tensor";
import type { ActorCritic } from "./actor-critic.ts";
import { type Column, nameInputs, type ObservationTable } from "./observations.ts";

/** What the policy makes of a minibatch: `[rows, actions]` and `[rows]`. */
interface Outputs {
  logProbabilities: tf.Tensor;
  values: tf.Tensor;
}

/** A loss over a minibatch of `targets`, with one `weight` that may change between passes. */
export type Loss = (outputs: Outputs, targets: tf.Tensor[], weight: tf.Tensor) => tf.Tensor;

/** Minibatch descent over rows that stay on the device. A pass reads nothing back. */
export class Descent {
  readonly optimizer: Adam;
  private readonly step: Compiled<tf.Tensor[], "loss">;
  private data: tf.Variable[] = [];

  constructor(
    { scorer, parameters }: ActorCritic,
    settings: { learningRate: number; maxGradientNorm: number },
    loss: Loss,
  ) {
    const { learningRate, maxGradientNorm } = settings;
    this.optimizer = new Adam(parameters, { learningRate, maxGradientNorm, epsilon: 1e-5 });
    this.step = compile((...[rows, weight, ...data]: tf.Tensor[]) => {
      const batch = data.map((column) => gatherRows(column, rows));
      const inputs = nameInputs(scorer, batch);
      const targets = batch.slice(Object.keys(inputs).length);
      const result = this.optimizer.minimize((weights) => {
        const { scores, values } = scorer.forward(weights, inputs);
        const logProbabilities = maskedLogSoftmax(scores, inputs.mask);
        return { loss: loss({ logProbabilities, values }, targets, weight) };
      });
      return { loss: result.loss };
    });
  }

  /** Uploads the first `rows` observations and their targets, in place of any earlier ones. */
  load(table: ObservationTable, rows: number, targets: (Column | Column["values"])[]): void {
    tf.tidy(() => {
      const columns = [...table.columns(0, rows), ...targets].map((column) => toTensor(column));
      // Filling the same variables again saves compiling the step anew for every batch.
      if (this.data[0]?.shape[0] === rows) {
        for (const [at, column] of columns.entries()) assign(this.data[at], column);
      } else {
        tf.dispose(this.data);
        this.data = columns.map((column) => tf.variable(column, false));
      }
    });
  }

  /** One pass over the loaded rows, in a new random order. */
  pass(batchSize: number, random: Random, weight = 0): void {
    const order = random.shuffle(new Int32Array(this.data[0].shape[0]).map((_, row) => row));
    for (let start = 0; start < order.length; start += batchSize) {
      this.step.run(order.subarray(start, start + batchSize), weight, ...this.data);
    }
  }

  dispose(): void {
    tf.dispose(this.data);
    this.step.dispose();
    this.optimizer.dispose();
  }
}
