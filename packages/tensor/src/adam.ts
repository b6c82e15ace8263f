import { checkNumber, ModelError, withDefaults } from "@lp/core";
import { assign, checkShape, hasKernel, isolated, runKernel, variableOf } from "./ops/fused.ts";
import type { Losses, Parameters } from "./parameters.ts";
import { tf } from "./tf.ts";

/** The settings of {@link Adam} that stay fixed. */
export interface AdamSettings {
  /** @defaultValue 0.9 */
  beta1: number;
  /** @defaultValue 0.999 */
  beta2: number;
  /** @defaultValue 1e-8 */
  epsilon: number;
  /** Decoupled from the gradient, as in AdamW. @defaultValue 0 */
  weightDecay: number;
  /** A longer gradient is scaled down to this length. @defaultValue no limit */
  maxGradientNorm: number;
  /** How far `target` moves toward the parameters after each step. @defaultValue 0.005 */
  polyak: number;
}

/** The options of {@link Adam}. */
export interface AdamOptions<Name extends string> extends Partial<AdamSettings> {
  /** @defaultValue 0.001 */
  learningRate?: number;
  /** Parameters that trail these by Polyak averaging, such as a target network's. */
  target?: Parameters<Name>;
}

/** What an optimizer needs, beside the weights, to carry on exactly where it stopped. */
export interface AdamState {
  steps: number;
  mean: Float32Array;
  variance: Float32Array;
}

const defaults: AdamSettings = {
  beta1: 0.9,
  beta2: 0.999,
  epsilon: 1e-8,
  weightDecay: 0,
  maxGradientNorm: 1e30,
  polyak: 0.005,
};

/**
 * Adam with clipping, weight decay and Polyak averaging, as one update of the flat buffer. It
 * gives the same steps as PyTorch's `clip_grad_norm_` followed by `AdamW`.
 *
 * Kingma & Ba (2015), "Adam"; Loshchilov & Hutter (2019), "Decoupled Weight Decay Regularization".
 */
export class Adam<Name extends string = string> {
  private readonly settings: AdamSettings;
  private readonly target?: Parameters<Name>;
  // All that changes lives on the device, so that a compiled step sees the changes.
  private readonly state: Record<"mean" | "variance" | "steps" | "rate", tf.Variable>;

  constructor(
    private readonly parameters: Parameters<Name>,
    { learningRate = 1e-3, target, ...settings }: AdamOptions<Name> = {},
  ) {
    if (settings.maxGradientNorm === Infinity) settings.maxGradientNorm = undefined;
    this.settings = withDefaults(defaults, settings);
    this.target = target;
    checkShape("Adam", "target", target?.flat, [parameters.size]);
    checkNumber("learningRate", learningRate, { min: 0 });
    checkNumber("beta1", this.settings.beta1, { min: 0, below: 1 });
    checkNumber("beta2", this.settings.beta2, { min: 0, below: 1 });
    checkNumber("epsilon", this.settings.epsilon, { above: 0 });
    checkNumber("weightDecay", this.settings.weightDecay, { min: 0 });
    checkNumber("maxGradientNorm", this.settings.maxGradientNorm, { above: 0 });
    checkNumber("polyak", this.settings.polyak, { min: 0, max: 1 });
    this.state = tf.tidy(() => ({
      mean: variableOf(tf.zeros([parameters.size])),
      variance: variableOf(tf.zeros([parameters.size])),
      steps: variableOf(tf.scalar(0)),
      rate: variableOf(tf.scalar(learningRate)),
    }));
  }

  /** Takes effect from the next step, compiled or not. Call it outside `compile`. */
  setLearningRate(learningRate: number): void {
    checkNumber("learningRate", learningRate, { min: 0 });
    tf.tidy(() => assign(this.state.rate, tf.scalar(learningRate)));
  }

  /** Takes one step down the `loss` that `losses` returns, and passes on its other tensors. */
  minimize<Result extends Losses>(
    losses: (weights: Record<Name, tf.Tensor>) => Result,
  ): Result & { gradientNorm: tf.Tensor } {
    return tf.tidy(() => {
      const { gradient, ...result } = this.parameters.gradient(losses);
      return { ...(result as unknown as Result), gradientNorm: this.update(gradient) };
    });
  }

  /** Takes one step along a flat `gradient`, and returns its norm before clipping. */
  update(gradient: tf.Tensor): tf.Tensor {
    checkShape("Adam", "gradient", gradient, [this.parameters.size]);
    return tf.tidy(() => {
      const norm = tf.sqrt(tf.sum(tf.square(gradient)));
      assign(this.state.steps, tf.add(this.state.steps, 1));
      const tensors = {
        ...this.state,
        values: isolated(this.parameters.flat),
        target: this.target && isolated(this.target.flat),
        gradient,
        norm,
      };
      if (hasKernel("Adam")) runKernel("Adam", tensors, this.settings);
      else plainAdam(tensors, this.settings);
      return norm;
    });
  }

  async export(): Promise<AdamState> {
    const { steps, mean, variance } = this.state;
    const read = await Promise.all([steps, mean, variance].map((part) => part.data<"float32">()));
    return { steps: read[0][0], mean: read[1].slice(), variance: read[2].slice() };
  }

  import({ steps, mean, variance }: AdamState): void {
    const { size } = this.parameters;
    if (mean.length !== size || variance.length !== size) {
      throw new ModelError(
        `The model has ${size} weights, but the optimizer's state is for ${mean.length}. Resume with the sizes that it was saved with.`,
      );
    }
    tf.tidy(() => {
      assign(this.state.steps, tf.scalar(steps));
      assign(this.state.mean, tf.tensor1d(mean.slice()));
      assign(this.state.variance, tf.tensor1d(variance.slice()));
    });
  }

  /** Frees the optimizer's own state, and leaves the parameters. */
  dispose(): void {
    for (const part of Object.values(this.state)) if (!part.isDisposed) part.dispose();
  }
}

interface AdamTensors
  extends Record<"values" | "mean" | "variance", tf.Variable>,
    Record<"gradient" | "norm" | "steps" | "rate", tf.Tensor> {
  target?: tf.Variable;
}

function plainAdam(tensors: AdamTensors, settings: AdamSettings): void {
  const { values, mean, variance, target, norm, steps, rate } = tensors;
  const { beta1, beta2, epsilon, weightDecay, maxGradientNorm, polyak } = settings;
  const moveToward = (average: tf.Variable, value: tf.Tensor, share: number): void =>
    assign(average, tf.add(average, tf.mul(tf.sub(value, average), share)));
  const unbiased = (average: tf.Tensor, beta: number): tf.Tensor =>
    tf.div(average, tf.neg(tf.expm1(tf.mul(steps, Math.log(beta)))));

  const gradient = tf.mul(
    tensors.gradient,
    tf.minimum(tf.div(maxGradientNorm, tf.add(norm, 1e-6)), 1),
  );
  moveToward(mean, gradient, 1 - beta1);
  moveToward(variance, tf.square(gradient), 1 - beta2);
  const direction = tf.div(
    unbiased(mean, beta1),
    tf.add(tf.sqrt(unbiased(variance, beta2)), epsilon),
  );
  assign(values, tf.sub(values, tf.mul(tf.add(direction, tf.mul(values, weightDecay)), rate)));
  if (target) moveToward(target, values, polyak);
}
