import {
  Adam,
  type Compiled,
  compile,
  gatherRows,
  maskedLogSoftmax,
  type Parameters,
  pick,
  tf,
  toTensor,
} from "@lp/tensor";
import { tabulateStates } from "./distinct.ts";
import { forward, inputTable, type Network, type WeightName, type Weights } from "./network.ts";
import type { Transitions } from "./transitions.ts";

export interface QLearnerSettings {
  /** α */
  conservatism: number;
  /** The unit, on the network's scale, in which Q enters the penalty. */
  temperature: number;
  /** τ */
  targetUpdate: number;
  weightDecay: number;
  batchSize: number;
}

/** Means over one batch, on the network's scale. */
export interface StepLosses {
  bellmanError: number;
  penalty: number;
  value: number;
}

type Five<T> = [T, T, T, T, T];

/** Far below any Q on the network's scale, where the logged returns have unit variance. */
const excluded = 1e9;

/**
 * Steps 4 to 7 of Algorithm 1, for all members at once. With Q measured in units of `temperature`,
 * the loss is eq. 4: (Q(s,a) − y)² + α·(log Σ exp Q(s,·) − Q(s,a)). The target is double Q, over the
 * next state's available and supported actions: y = r + γ·Q̄(s′, argmax Q(s′,·)).
 */
export class QLearner {
  private readonly target: Parameters<WeightName>;
  private readonly adam: Adam<WeightName>;
  private readonly tables: Record<
    "state" | "reward" | "discount" | "available" | "barred" | "weight",
    tf.Tensor
  >;
  private readonly update: Compiled<Five<tf.Tensor>, keyof StepLosses>;
  private readonly stateRow: Int32Array;

  constructor(
    network: Network,
    private readonly transitions: Transitions,
    settings: QLearnerSettings,
  ) {
    const { members, outputs } = network.shape;
    const { conservatism, temperature, targetUpdate, weightDecay } = settings;
    const rows = transitions.action.length;
    this.target = network.parameters.clone();
    this.adam = new Adam(network.parameters, {
      target: this.target,
      polyak: targetUpdate,
      weightDecay,
    });
    const table = (values: Float32Array | Uint8Array, width: number): tf.Tensor =>
      toTensor({ values, shape: [rows, width] });
    const { states, size, rowOf } = tabulateStates(transitions.state, rows, settings.batchSize);
    this.stateRow = rowOf;
    const tables = {
      state: toTensor(inputTable(states, size)),
      reward: table(transitions.reward, 1),
      discount: table(transitions.discount, 1),
      available: table(transitions.available, outputs),
      barred: table(
        transitions.eligible.map((flag) => 1 - flag),
        outputs,
      ),
      weight: table(transitions.weight, members),
    };
    this.tables = tables;

    const valuesAt = (weights: Weights, at: tf.Tensor): tf.Tensor => {
      if (size > settings.batchSize) return forward(weights, gatherRows(tables.state, at));
      // With fewer distinct states than a batch has rows, it is cheaper to run each of them once.
      const starts = tf.tensor2d(
        Array.from({ length: members }, (_, member) => member * size),
        [members, 1],
        "int32",
      );
      return gatherRows(
        tf.reshape(forward(weights, tables.state), [-1, outputs]),
        tf.add(starts, at),
      );
    };

    this.update = compile((...[batch, next, action, state, nextState]: Five<tf.Tensor>) => {
      const column = (values: tf.Tensor): tf.Tensor => tf.reshape(gatherRows(values, batch), [-1]);
      // Its own scope frees the next state's activations, so the pass below reuses memory that is cached.
      const target = tf.tidy(() => {
        const barrier = tf.mul(gatherRows(tables.barred, next), excluded);
        const best = tf.argMax(
          tf.sub(valuesAt(network.parameters.tensors(), nextState), barrier),
          -1,
        );
        const nextValue = pick(valuesAt(this.target.tensors(), nextState), best);
        return tf.add(column(tables.reward), tf.mul(column(tables.discount), nextValue));
      });
      const weight = tf.transpose(gatherRows(tables.weight, batch));

      return this.adam.minimize((weights) => {
        const q = valuesAt(weights, state);
        const taken = pick(q, action);
        const squaredError = tf.square(tf.sub(taken, target));
        const softmax = maskedLogSoftmax(
          tf.mul(q, 1 / temperature),
          gatherRows(tables.available, batch),
        );
        const gap = tf.mul(pick(softmax, action), -temperature);
        const loss = tf.mul(weight, tf.add(squaredError, tf.mul(gap, conservatism * temperature)));
        return {
          loss: tf.mean(loss),
          bellmanError: tf.mean(squaredError),
          penalty: tf.mean(gap),
          value: tf.mean(taken),
        };
      });
    });
  }

  setLearningRate(learningRate: number): void {
    this.adam.setLearningRate(learningRate);
  }

  /** One gradient step on the transitions numbered in `batch`. It reads nothing from the device. */
  step(batch: Int32Array): void {
    this.update.run(...this.inputs(batch));
  }

  /** The same step, with its losses. */
  async measuredStep(batch: Int32Array): Promise<StepLosses> {
    const { bellmanError, penalty, value } = await this.update.read(...this.inputs(batch));
    return { bellmanError: bellmanError[0], penalty: penalty[0], value: value[0] };
  }

  dispose(): void {
    for (const owned of [this.update, this.adam, this.target, ...Object.values(this.tables)])
      owned.dispose();
  }

  private inputs(batch: Int32Array): Five<Int32Array> {
    const { next, action } = this.transitions;
    const at = (column: Int32Array, rows: Int32Array): Int32Array => rows.map((row) => column[row]);
    const following = at(next, batch);
    return [
      batch,
      following,
      at(action, batch),
      at(this.stateRow, batch),
      at(this.stateRow, following),
    ];
  }
}
