import { tf } from "../../tf.ts";
import type { SimdBackend } from "../backend.ts";
import { Operation } from "../codes.ts";
import { constant } from "./elementwise.ts";
import { type Inputs, type SimdKernel, sizeOf } from "./shared.ts";
import { launchMap, stridesOf } from "./strided.ts";

/** The part of `tensor` that starts at `begin`. */
function place(
  backend: SimdBackend,
  tensor: tf.TensorInfo,
  begin: number[] = [],
): { pointer: number; strides: number[] } {
  const strides = stridesOf(tensor.shape);
  const offset = begin.reduce((sum, index, axis) => sum + index * strides[axis], 0);
  return { pointer: backend.pointer(tensor) + 4 * offset, strides };
}

/** A new tensor of `shape`, read from `x` with the given strides. */
function rearrange(
  backend: SimdBackend,
  x: tf.TensorInfo,
  shape: number[],
  strides: number[],
): tf.TensorInfo {
  const out = backend.output(shape, x.dtype);
  launchMap(backend, Operation.Identity, shape, [
    place(backend, out),
    { pointer: backend.pointer(x), strides },
  ]);
  return out;
}

function fill(
  backend: SimdBackend,
  shape: number[],
  value: number,
  dtype: tf.DataType,
): tf.TensorInfo {
  const source = constant(backend, value, dtype);
  const out = rearrange(backend, source, shape, stridesOf([], shape.length));
  backend.disposeData(source.dataId);
  return out;
}

function slice(
  backend: SimdBackend,
  x: tf.TensorInfo,
  begin: number[],
  size: number[],
): tf.TensorInfo {
  const source = place(backend, x, begin);
  if (tf.slice_util.isSliceContinous(x.shape, begin, size))
    return backend.view(x, size, (source.pointer - backend.pointer(x)) / 4);
  const out = backend.output(size, x.dtype);
  launchMap(backend, Operation.Identity, size, [place(backend, out), source]);
  return out;
}

function split(
  backend: SimdBackend,
  x: tf.TensorInfo,
  sizes: number[],
  axis: number,
): tf.TensorInfo[] {
  const begin = x.shape.map(() => 0);
  return sizes.map((size) => {
    const part = slice(backend, x, begin, x.shape.with(axis, size));
    begin[axis] += size;
    return part;
  });
}

function concat(
  backend: SimdBackend,
  parts: tf.TensorInfo[],
  axis: number,
): tf.TensorInfo | undefined {
  if (parts.some(({ dtype }) => dtype !== parts[0].dtype)) return undefined;
  const shapes = parts.map(({ shape }) => shape);
  tf.backend_util.assertParamsConsistent(shapes, axis);
  const out = backend.output(tf.backend_util.computeOutShape(shapes, axis), parts[0].dtype);
  const begin = out.shape.map(() => 0);
  for (const part of parts) {
    launchMap(backend, Operation.Identity, part.shape, [
      place(backend, out, begin),
      place(backend, part),
    ]);
    begin[axis] += part.shape[axis];
  }
  return out;
}

function pack(
  backend: SimdBackend,
  inputs: Inputs,
  { axis }: tf.PackAttrs,
): tf.TensorInfo | undefined {
  const parts = Object.values(inputs).map(({ dataId, dtype, shape }) => ({
    dataId,
    dtype,
    shape: withAxis(shape, axis),
  }));
  return concat(backend, parts, axis < 0 ? axis + parts[0].shape.length : axis);
}

function withAxis(shape: number[], axis: number): number[] {
  return shape.toSpliced(axis < 0 ? axis + shape.length + 1 : axis, 0, 1);
}

function axisOf(x: tf.TensorInfo, axis: number): number {
  return tf.util.parseAxisParam(axis, x.shape)[0];
}

export const layoutKernels: Record<string, SimdKernel> = {
  Identity: (backend, { x }) => backend.view(x, x.shape),
  Reshape: (backend, { x }, { shape }: tf.ReshapeAttrs) =>
    backend.view(x, tf.util.inferFromImplicitShape(shape, sizeOf(x.shape))),
  ExpandDims: (backend, { input }, { dim }: tf.ExpandDimsAttrs) =>
    backend.view(input, withAxis(input.shape, dim)),
  Fill: (backend, _inputs, { shape, value, dtype }: tf.FillAttrs) =>
    typeof value === "number" ? fill(backend, shape, value, dtype ?? "float32") : undefined,
  ZerosLike: (backend, { x }) => fill(backend, x.shape, 0, x.dtype),
  OnesLike: (backend, { x }) => fill(backend, x.shape, 1, x.dtype),
  Concat: (backend, inputs, { axis }: tf.ConcatAttrs) =>
    concat(backend, Object.values(inputs), axisOf(inputs[0], axis)),
  Pack: pack,
  Slice(backend, { x }, attributes: tf.SliceAttrs) {
    const [begin, size] = tf.slice_util.parseSliceParams(x, attributes.begin, attributes.size);
    tf.slice_util.assertParamsValid(x, begin, size);
    return slice(backend, x, begin, size);
  },
  SplitV(backend, { x }, { numOrSizeSplits, axis }: tf.SplitVAttrs) {
    const along = axisOf(x, axis);
    return split(backend, x, tf.backend_util.prepareSplitSize(x, numOrSizeSplits, along), along);
  },
  Unpack(backend, { value }, { axis }: tf.UnpackAttrs) {
    const along = axisOf(value, axis);
    const parts = split(backend, value, new Array(value.shape[along]).fill(1), along);
    return parts.map((part) => ({ ...part, shape: part.shape.toSpliced(along, 1) }));
  },
  Transpose(backend, { x }, { perm }: tf.TransposeAttrs) {
    const strides = stridesOf(x.shape);
    return rearrange(
      backend,
      x,
      perm.map((axis) => x.shape[axis]),
      perm.map((axis) => strides[axis]),
    );
  },
  Tile(backend, { x }, { reps }: tf.TileAttrs) {
    const pairs = x.shape.flatMap((length, axis) => [reps[axis], length]);
    const out = rearrange(
      backend,
      x,
      pairs,
      stridesOf(x.shape).flatMap((stride) => [0, stride]),
    );
    return { ...out, shape: x.shape.map((length, axis) => reps[axis] * length) };
  },
  PadV2(backend, { x }, { paddings, constantValue }: tf.PadV2Attrs) {
    const shape = x.shape.map((length, axis) => paddings[axis][0] + length + paddings[axis][1]);
    const out = fill(backend, shape, constantValue, x.dtype);
    launchMap(backend, Operation.Identity, x.shape, [
      place(
        backend,
        out,
        paddings.map(([before]) => before),
      ),
      place(backend, x),
    ]);
    return out;
  },
};
