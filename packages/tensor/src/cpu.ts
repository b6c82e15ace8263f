import { MathBackendCPU, tf } from "./tf.ts";

/** tfjs's plain JavaScript backend, without the advertisement that it prints when first used. */
export function cpuBackend(): tf.KernelBackend {
  return Object.assign(tf.findBackend("cpu") ?? new MathBackendCPU(), { firstUse: false });
}
