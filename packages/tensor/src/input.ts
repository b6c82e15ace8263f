import { LpError } from "@lp/core";
import { tf } from "./tf.ts";

type Values = Float32Array | Int32Array | Uint8Array;

export interface ShapedValues {
  values: Values;
  shape: readonly number[];
}

/**
 * Values for the device. A number is a scalar and a bare array is a vector. An `Int32Array` becomes
 * int32, and everything else float32.
 */
export type Input = number | Values | ShapedValues | tf.Tensor;

export function shaped(input: Exclude<Input, tf.Tensor>): ShapedValues {
  if (typeof input === "number") return { values: Float32Array.of(input), shape: [] };
  if (ArrayBuffer.isView(input)) return { values: input, shape: [input.length] };
  if (input.values.length === tf.util.sizeFromShape(input.shape as number[])) return input;
  throw new LpError(
    `${input.values.length} values do not fill the shape [${input.shape}]. Pass exactly as many as it holds.`,
  );
}

export function isTensor(input: Input): input is tf.Tensor {
  return typeof input === "object" && "dataId" in input;
}

export function typeOf(values: Values): "int32" | "float32" {
  return values instanceof Int32Array ? "int32" : "float32";
}

/** Puts a copy of `input` on the device, such as a whole data set to draw minibatches from. */
export function toTensor(input: Input): tf.Tensor {
  if (isTensor(input)) return tf.clone(input);
  const { values, shape } = shaped(input);
  const dtype = typeOf(values);
  // simd copies the values as it takes them; the other backends keep the array that they are given.
  const own =
    tf.getBackend() === "simd"
      ? values
      : dtype === "int32"
        ? values.slice()
        : new Float32Array(values);
  return tf.engine().makeTensor(own, [...shape], dtype);
}
