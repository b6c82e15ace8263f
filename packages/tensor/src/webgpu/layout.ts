// Replacements for two of tfjs's own kernels.

import { tf } from "../tf.ts";
import type { GpuBackend } from "./backend.ts";
import { type GpuKernel, type Inputs, produce, sizeOf } from "./shared.ts";

const stockCast = tf.getKernel("Cast", "webgpu").kernelFunc;

/** tfjs's cast to float only relabels the integers' buffer, which other shaders would misread. */
function cast(backend: GpuBackend, { x }: Inputs, { dtype }: tf.CastAttrs): tf.TensorInfo {
  if (dtype === "float32" && (x.dtype === "int32" || x.dtype === "bool")) {
    return produce(backend, { shape: x.shape, reads: { x }, body: "out[index] = f32(x[index]);" });
  }
  return stockCast({ backend, inputs: { x }, attrs: { dtype } }) as tf.TensorInfo;
}

/** A shader may bind eight buffers, of which one is the source. */
const partsAtOnce = 7;

/** tfjs takes a dispatch for each part, and so for each of a model's parameters. */
function split(
  backend: GpuBackend,
  { x }: Inputs,
  { numOrSizeSplits, axis }: tf.SplitVAttrs,
): tf.TensorInfo[] {
  const [along] = tf.util.parseAxisParam(axis, x.shape);
  const lengths = tf.backend_util.prepareSplitSize(x, numOrSizeSplits, along);
  const parts = lengths.map((length) =>
    backend.makeTensorInfo(x.shape.with(along, length), x.dtype),
  );
  const rowSize = ({ shape }: tf.TensorInfo): number => sizeOf(shape.slice(along));
  for (let first = 0, start = 0; first < parts.length; first += partsAtOnce) {
    const some = parts.slice(first, first + partsAtOnce);
    const span = some.reduce((sum, part) => sum + rowSize(part), 0);
    backend.dispatch({
      threads: sizeOf(x.shape.slice(0, along)) * span,
      reads: { x },
      writes: Object.fromEntries(some.map((part, at) => [`part${at}`, part])),
      sizes: {
        start,
        span,
        whole: rowSize(x),
        ...Object.fromEntries(some.map((part, at) => [`size${at}`, rowSize(part)])),
      },
      body: `
        if (index >= threads) { return; }
        let row = index / span;
        var at = index % span;
        let value = x[row * whole + start + at];
        ${some.map((_, at) => `if (at < size${at}) { part${at}[row * size${at} + at] = value; return; } at -= size${at};`).join("\n")}`,
    });
    start += span;
  }
  return parts;
}

export const layoutKernels: Record<string, GpuKernel> = { Cast: cast, SplitV: split };
