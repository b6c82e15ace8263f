import { checkNumber, ModelError, Random } from "@lp/core";
import type { Initializer } from "./init.ts";
import { assign, stopGradient, variableOf } from "./ops/fused.ts";
import { tf } from "./tf.ts";

/** The shape of one named parameter, and how it starts. */
export interface ParameterSpec {
  shape: readonly number[];
  /** @defaultValue zeros */
  init?: Initializer;
}

/** A loss, alone or with other tensors to report. */
export type Losses = { loss: tf.Tensor } & Record<string, tf.Tensor>;

/** A model's named weights, stored end to end in one buffer on the device. */
export class Parameters<Name extends string = string> {
  /** `[size]`: every parameter, in the order of `specs`. */
  readonly flat: tf.Variable;
  readonly size: number;

  /**
   * @param start A seed, or weights from {@link Parameters.export}. Each parameter draws from a
   * stream of its own, so adding one leaves the others as they were.
   */
  constructor(
    readonly specs: Readonly<Record<Name, ParameterSpec>>,
    start: number | Float32Array,
  ) {
    for (const [name, { shape }] of Object.entries<ParameterSpec>(specs)) {
      for (const length of shape)
        checkNumber(`A size of ${name}`, length, { integer: true, min: 0 });
    }
    this.size = Object.values<ParameterSpec>(specs).reduce((sum, spec) => sum + sizeOf(spec), 0);
    const values = typeof start === "number" ? this.initialValues(start) : this.checked(start);
    this.flat = tf.tidy(() => variableOf(tf.tensor1d(values)));
  }

  /** The parameters by name. Call it inside `compile` or `tf.tidy`, which dispose of them. */
  tensors(): Record<Name, tf.Tensor> {
    return tf.tidy(() => {
      const specs = Object.entries<ParameterSpec>(this.specs);
      const parts = tf.split(
        this.flat,
        specs.map(([, spec]) => sizeOf(spec)),
      );
      return Object.fromEntries(
        specs.map(([name, { shape }], at) => [name, tf.reshape(parts[at], [...shape])]),
      );
    }) as Record<Name, tf.Tensor>;
  }

  /**
   * Computes `losses` and the gradient of its scalar `loss`, laid out like `flat`. A parameter
   * that the loss does not use has a gradient of zero.
   */
  gradient<Result extends Losses>(
    losses: (weights: Record<Name, tf.Tensor>) => Result,
  ): Result & { gradient: tf.Tensor } {
    return tf.tidy(() => {
      const weights = this.tensors();
      const tensors = Object.values<tf.Tensor>(weights);
      let held: [string, tf.Tensor][] = [];
      const forward = (): tf.Tensor => {
        const result = losses(weights);
        // tfjs disposes of all but the loss when this function returns.
        held = Object.entries(result).map(([name, value]) => [name, tf.keep(stopGradient(value))]);
        return result.loss;
      };
      const { grads } = tf.engine().gradients(forward, tensors, undefined, true);
      const result = Object.fromEntries(held.map(([name, value]) => [name, stopGradient(value)]));
      tf.dispose(held);
      const parts = tensors.map(({ size }, at) =>
        grads[at] ? tf.reshape(grads[at], [size]) : tf.zeros([size]),
      );
      return { ...(result as Result), gradient: tf.concat(parts) };
    });
  }

  /** A copy of `flat`, which loads on any backend. */
  async export(): Promise<Float32Array> {
    return (await this.flat.data<"float32">()).slice();
  }

  /** Replaces the weights with those that {@link Parameters.export} gave. */
  import(values: Float32Array): void {
    tf.tidy(() => assign(this.flat, tf.tensor1d(this.checked(values))));
  }

  /** An independent copy, such as a target network. */
  clone(): Parameters<Name> {
    const copy = new Parameters(this.specs, new Float32Array(this.size));
    copy.copyFrom(this);
    return copy;
  }

  /** Takes on the weights of `source`, without their leaving the device. */
  copyFrom(source: Parameters<Name>): void {
    // Multiplying makes a new buffer, where sharing one would let an update in place change both.
    tf.tidy(() => assign(this.flat, tf.mul(source.flat, 1)));
  }

  dispose(): void {
    if (!this.flat.isDisposed) this.flat.dispose();
  }

  private initialValues(seed: number): Float32Array {
    const values = new Float32Array(this.size);
    let offset = 0;
    for (const [name, spec] of Object.entries<ParameterSpec>(this.specs)) {
      const part = values.subarray(offset, offset + sizeOf(spec));
      spec.init?.(part, spec.shape, Random.fromSeed(seed, `parameter ${name}`));
      offset += part.length;
    }
    return values;
  }

  private checked(values: Float32Array): Float32Array {
    if (values.length === this.size) return values.slice();
    throw new ModelError(
      `The model has ${this.size} weights, but ${values.length} were given. Load weights that were saved with the same sizes.`,
    );
  }
}

function sizeOf({ shape }: ParameterSpec): number {
  return shape.reduce((size, length) => size * length, 1);
}
