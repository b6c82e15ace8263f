import { tf } from "../../tf.ts";
import type { SimdBackend } from "../backend.ts";

export type Inputs = Record<string, tf.TensorInfo>;

/** A kernel returns `undefined` for a case that it leaves to the cpu backend's. */
export type SimdKernel = (
  backend: SimdBackend,
  inputs: Inputs,
  attributes: never,
) => tf.TensorInfo | tf.TensorInfo[] | undefined;

export const sizeOf = tf.util.sizeFromShape;

/** About this many elements of simple work make a task; less is not worth another thread's time. */
const taskWork = 4096;

/**
 * How many of `count` items, each costing `work`, go in one task. It depends on sizes alone, never
 * on the number of threads.
 */
export function taskSize(count: number, work: number, multiple = 1): number {
  const shares = (count * work) / taskWork;
  // Tasks grow both in number and in size, and are even in number so that two cores finish together.
  const tasks = shares < 3 ? 1 : 2 * Math.ceil(Math.sqrt(shares) / 2);
  return Math.max(1, Math.ceil(count / tasks / multiple)) * multiple;
}

const float = new Float32Array(1);
const floatAsWord = new Int32Array(float.buffer);

/** A float as a word of a job. */
export function bits(value: number): number {
  float[0] = value;
  return floatAsWord[0];
}
