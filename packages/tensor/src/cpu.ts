// A named import, as bundlers drop a bare one of this package, and with it the backend.
import { MathBackendCPU } from "@tensorflow/tfjs-backend-cpu";
import { tf } from "./tf.ts";

/** tfjs's plain JavaScript backend, without the advertisement that it prints when first used. */
export function cpuBackend(): tf.KernelBackend {
  return Object.assign(tf.findBackend("cpu") ?? new MathBackendCPU(), { firstUse: false });
}
