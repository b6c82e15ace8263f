import { tf } from "../tf.ts";
import type { Dispatch, GpuBackend } from "./backend.ts";

export type Inputs = Record<string, tf.TensorInfo>;

export type GpuKernel = (
  backend: GpuBackend,
  inputs: Inputs,
  attributes: never,
) => tf.TensorInfo | tf.TensorInfo[];

export const sizeOf = tf.util.sizeFromShape;

/** A negative index becomes a huge unsigned one, so one comparison finds any outside the table. */
export const rowOf = (entry: string): string => `let row = u32(indices[${entry}]);`;

/** Makes the tensor `out`, with one thread for each of its values unless `threads` says otherwise. */
export function produce(
  backend: GpuBackend,
  {
    shape,
    dtype = "float32",
    body,
    ...job
  }: { shape: number[]; dtype?: tf.DataType; threads?: number } & Omit<
    Dispatch,
    "writes" | "threads"
  >,
): tf.TensorInfo {
  if (sizeOf(shape) === 0)
    return backend.makeTensorInfo(shape, dtype, tf.util.getArrayFromDType(dtype, 0));
  const out = backend.makeTensorInfo(shape, dtype);
  backend.dispatch({
    threads: sizeOf(shape),
    ...job,
    writes: { out },
    body: `if (index >= threads) { return; } ${body}`,
  });
  return out;
}
