import { type Input, toTensor } from "./input.ts";
import { activeSimd } from "./simd/backend.ts";
import { type Body, Replayer } from "./simd/replay.ts";
import { tf } from "./tf.ts";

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
 * Arrays are copied in on each call. A tensor is not copied, and another in its place records anew.
 */
export function compile<Arguments extends tf.Tensor[], Output extends string>(
  body: (...inputs: Arguments) => Record<Output, tf.Tensor>,
): Compiled<Arguments, Output> {
  const replayer = new Replayer(body as unknown as Body);
  const call = (inputs: Input[]): Record<Output, tf.Tensor> =>
    body(...(inputs.map(toTensor) as Arguments));
  return {
    run(...inputs: Input[]): void {
      const backend = activeSimd();
      // Inside another compiled function, these kernels join that one's recording.
      if (backend && !backend.recording) replayer.call(backend, inputs);
      else tf.tidy(() => void call(inputs));
    },
    async read(...inputs: Input[]): Promise<Record<Output, Float32Array>> {
      const backend = activeSimd();
      if (!backend) return readAll(() => call(inputs));
      const results: Record<string, Float32Array> = {};
      for (const [name, storage] of replayer.call(backend, inputs)) {
        results[name] = new Float32Array(backend.values(storage));
      }
      return results;
    },
    dispose: (): void => replayer.dispose(),
  };
}

/** Joins the results, so that the device is waited for once however many there are. */
async function readAll(
  compute: () => Record<string, tf.Tensor>,
): Promise<Record<string, Float32Array>> {
  let outputs: [string, tf.Tensor][] = [];
  const joined = tf.tidy(() => {
    outputs = Object.entries(compute());
    const parts = outputs.map(([, tensor]) =>
      tf.reshape(tf.cast(tensor, "float32"), [tensor.size]),
    );
    return parts.length > 0 ? tf.concat(parts) : tf.zeros([0]);
  });
  try {
    const values = await joined.data<"float32">();
    let end = 0;
    return Object.fromEntries(
      outputs.map(([name, { size }]) => {
        end += size;
        return [name, values.slice(end - size, end)];
      }),
    );
  } finally {
    joined.dispose();
  }
}
