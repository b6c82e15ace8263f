import { checkNumber } from "@lp/core";
import { mendGradients } from "./ops/mended-gradients.ts";
import { activeSimd } from "./simd/backend.ts";
import { cpuBackend } from "./simd/kernels/fallback.ts";
import { registerSimd } from "./simd/register.ts";
import { tf } from "./tf.ts";

export type BackendName = "simd" | "cpu" | "webgpu" | "tensorflow";

export interface BackendOptions {
  /** Threads for `simd`. @defaultValue one for each core, up to 8 */
  threads?: number;
}

/** The backend in use, and why. */
export interface BackendChoice {
  name: BackendName;
  description: string;
}

registerSimd();
mendGradients();

/** Chooses where tensors are computed. Call it before making any. */
export async function useBackend(
  name: BackendName | "auto" = "auto",
  { threads }: BackendOptions = {},
): Promise<BackendChoice> {
  if (threads !== undefined) checkNumber("threads", threads, { integer: true, min: 1, max: 64 });
  if (name === "cpu") {
    cpuBackend();
    await tf.setBackend("cpu");
    return { name, description: "plain JavaScript" };
  }
  await tf.setBackend("simd");
  activeSimd()?.machine.setThreads(threads);
  return { name: "simd", description: "WebAssembly" };
}
