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
import { forward, inputTable, type Network, type WeightName } from "./network.ts";
import type { Transitions } from "./transitions.ts";

export interface QLearnerSettings {
  /** α */
  conservatism: number;
  /** The unit, on the network's scale, in which Q enters the penalty. */
  temperature: number;
  /** τ */
  targetUpdate: number;
  weightDecay: number;
}

/** Means over one batch, on the network's scale. */
export interface StepLosses {
  bellmanError: number;
  penalty: number;
  value: number;
}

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
  private readonly update: Compiled<[tf.Tensor, tf.Tensor, tf.Tensor], keyof StepLosses>;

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
    const tables = {
      state: toTensor(inputTable(transitions.state, rows)),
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

    this.update = compile((batch: tf.Tensor, next: tf.Tensor, action: tf.Tensor) => {
      const column = (values: tf.Tensor): tf.Tensor => tf.reshape(gatherRows(values, batch), [-1]);
      // Its own scope frees the next state's activations, so the pass below reuses memory that is cached.
      const target = tf.tidy(() => {
        const nextState = gatherRows(tables.state, next);
        const barrier = tf.mul(gatherRows(tables.barred, next), excluded);
        const best = tf.argMax(
          tf.sub(forward(network.parameters.tensors(), nextState), barrier),
          -1,
        );
        const nextValue = pick(forward(this.target.tensors(), nextState), best);
        return tf.add(column(tables.reward), tf.mul(column(tables.discount), nextValue));
      });
      const weight = tf.transpose(gatherRows(tables.weight, batch));

      return this.adam.minimize((weights) => {
        const q = forward(weights, gatherRows(tables.state, batch));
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

  private inputs(batch: Int32Array): [Int32Array, Int32Array, Int32Array] {
    const { next, action } = this.transitions;
    return [batch, batch.map((row) => next[row]), batch.map((row) => action[row])];
  }
}
