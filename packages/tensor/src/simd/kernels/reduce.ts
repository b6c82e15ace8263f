import { tf } from "../../tf.ts";
import type { SimdBackend } from "../backend.ts";
import { Kernel, Reduction } from "../codes.ts";
import { bits, type SimdKernel, sizeOf, taskSize } from "./shared.ts";

/** Reduces axes `from` up to `to`, and leaves them with a length of 1. */
function reduceRun(
  backend: SimdBackend,
  reduction: Reduction,
  x: tf.TensorInfo,
  from: number,
  to: number,
  mean: boolean,
): tf.TensorInfo {
  const [outer, length, inner] = [
    x.shape.slice(0, from),
    x.shape.slice(from, to),
    x.shape.slice(to),
  ].map((part) => sizeOf(part));
  const out = backend.output(
    [...x.shape].fill(1, from, to),
    reduction === Reduction.ArgMax ? "int32" : "float32",
  );
  const perElement = reduction === Reduction.ArgMax ? 2 : 0.5;
  const taskOuter = taskSize(outer, (length * inner + 16) * perElement);
  const taskInner = taskOuter > 1 ? inner : taskSize(inner, length * perElement, 128);
  const tasks = inner === 0 ? 0 : Math.ceil(outer / taskOuter) * Math.ceil(inner / taskInner);
  const job = [
    reduction,
    out.pointer,
    backend.pointer(x),
    outer,
    length,
    inner,
    taskOuter,
    taskInner,
    bits(mean ? 1 / length : 1),
  ];
  backend.launch(Kernel.Reduce, tasks, job);
  return out;
}

export function reduce(
  backend: SimdBackend,
  reduction: Reduction,
  x: tf.TensorInfo,
  axis: number | number[],
  keepDims: boolean,
  mean = false,
): tf.TensorInfo | undefined {
  const axes = tf.util.parseAxisParam(axis, x.shape);
  if (x.dtype !== "float32" || sizeOf(x.shape) === 0) return undefined;
  let result: tf.TensorInfo = backend.view(x, x.shape);
  for (let from = 0; from < x.shape.length; from++) {
    if (!axes.includes(from)) continue;
    let to = from + 1;
    while (axes.includes(to)) to++;
    if (reduction === Reduction.ArgMax || sizeOf(x.shape.slice(from, to)) > 1) {
      const next = reduceRun(backend, reduction, result, from, to, mean);
      backend.disposeData(result.dataId);
      result = next;
    }
    from = to;
  }
  return keepDims ? result : { ...result, shape: x.shape.filter((_, at) => !axes.includes(at)) };
}

export const reduceKernels: Record<string, SimdKernel> = {
  Sum: (backend, { x }, { axis, keepDims }: tf.SumAttrs) =>
    reduce(backend, Reduction.Sum, x, axis, keepDims),
  Mean: (backend, { x }, { axis, keepDims }: tf.MeanAttrs) =>
    reduce(backend, Reduction.Sum, x, axis, keepDims, true),
  Max: (backend, { x }, { reductionIndices, keepDims }: tf.MaxAttrs) =>
    reduce(backend, Reduction.Max, x, reductionIndices, keepDims),
  Min: (backend, { x }, { axis, keepDims }: tf.MinAttrs) =>
    reduce(backend, Reduction.Min, x, axis, keepDims),
  ArgMax: (backend, { x }, { axis }: tf.ArgMaxAttrs) =>
    reduce(backend, Reduction.ArgMax, x, axis, false),
};
