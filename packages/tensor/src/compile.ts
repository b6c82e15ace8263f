import { tf } from "./tf.ts";

type Values = Float32Array | Int32Array | Uint8Array;

/**
 * An argument of a compiled function. A number is a scalar and a bare array is a vector.
 * `Int32Array` becomes int32, and everything else float32.
 */
export type Input = number | Values | { values: Values; shape: readonly number[] } | tf.Tensor;

type Inputs<Arguments extends tf.Tensor[]> = { [Index in keyof Arguments]: Input };

/** See {@link compile}. */
export interface Compiled<Arguments extends tf.Tensor[], Output extends string> {
  /** Runs the function for its effect, and reads nothing back from the device. */
  run(...inputs: Inputs<Arguments>): void;
  /** Runs the function at once, and resolves to its results. Integers come back as floats. */
  read(...inputs: Inputs<Arguments>): Promise<Record<Output, Float32Array>>;
  dispose(): void;
}

/**
 * Prepares a function of tensors, such as a training step, to be called many times. It leaks no
 * tensors. On `simd`, its kernels are recorded once for each set of input shapes and then replayed
 * with no JavaScript between them.
 *
 * So the body is not run on every call. **Whatever changes between calls must be an argument**, or
 * live in `Parameters` or `Adam`: other numbers, tensors and random draws are fixed when recorded.
 */
export function compile<Arguments extends tf.Tensor[], Output extends string>(
  body: (...inputs: Arguments) => Record<Output, tf.Tensor>,
): Compiled<Arguments, Output> {
  const call = (inputs: Input[]): Record<Output, tf.Tensor> =>
    body(...(inputs.map(toTensor) as Arguments));
  return {
    run: (...inputs) => tf.tidy(() => void call(inputs)),
    async read(...inputs) {
      const outputs = tf.tidy(() =>
        Object.entries<tf.Tensor>(call(inputs)).map(
          ([name, tensor]) => [name, tf.clone(tensor)] as [string, tf.Tensor],
        ),
      );
      try {
        return Object.fromEntries(
          await Promise.all(
            outputs.map(async ([name, tensor]) => [name, Float32Array.from(await tensor.data())]),
          ),
        );
      } finally {
        tf.dispose(outputs);
      }
    },
    dispose() {},
  };
}

/** Puts values on the device, such as a whole data set to draw minibatches from. */
export function toTensor(input: Input): tf.Tensor {
  if (typeof input === "number") return tf.scalar(input);
  if (input instanceof tf.Tensor) return input;
  const { values, shape } = ArrayBuffer.isView(input)
    ? { values: input, shape: [input.length] }
    : input;
  return tf.tensor(values instanceof Int32Array ? values.slice() : new Float32Array(values), [
    ...shape,
  ]);
}
