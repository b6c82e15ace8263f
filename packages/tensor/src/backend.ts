import { checkNumber, OptionError } from "@lp/core";
import { cpuBackend } from "./cpu.ts";
import { BackendError } from "./errors.ts";
import { mendGradients } from "./ops/mended-gradients.ts";
import { timeStep } from "./probe.ts";
import { activeSimd } from "./simd/backend.ts";
import { registerSimd } from "./simd/register.ts";
import { openTensorflow } from "./tensorflow.ts";
import { tf } from "./tf.ts";
import { type Adapter, findAdapter } from "./webgpu/adapter.ts";

export const backendNames = ["simd", "webgpu", "tensorflow", "cpu"] as const;
/** A place where tensors are computed. `cpu` is plain JavaScript, and `simd` the fast one on a CPU. */
export type BackendName = (typeof backendNames)[number];

/** The options of {@link useBackend}. */
export interface BackendOptions {
  /** Threads for `simd`. @defaultValue one for each core, up to 8 */
  threads?: number;
  /** Rows in a step of the work to come, at which `auto` compares backends. @defaultValue 512 */
  batchSize?: number;
}

/** The backend in use. */
export interface BackendChoice {
  name: BackendName;
  /** What it runs on and, where `auto` had a choice, why it was taken. */
  description: string;
}

/** A GPU must be this much faster, so that a near tie is not settled differently from run to run. */
const margin = 1.5;

registerSimd();
mendGradients();

/**
 * Chooses where tensors are computed; call it before making any. A backend that is named and does
 * not start is an error. `auto` takes `simd`, unless a hardware GPU proves faster in a short trial.
 */
export async function useBackend(
  name: BackendName | "auto" = "auto",
  options: BackendOptions = {},
): Promise<BackendChoice> {
  const { threads, batchSize = 512 } = options;
  if (threads !== undefined) checkNumber("threads", threads, { integer: true, min: 1, max: 64 });
  checkNumber("batchSize", batchSize, { integer: true, min: 1 });
  switch (name) {
    case "auto":
      return useFastest(threads, batchSize);
    case "simd":
      return useSimd(threads);
    case "webgpu":
      return useWebgpu(await findAdapter());
    case "tensorflow":
      return activate(name, await openTensorflow());
    case "cpu":
      cpuBackend();
      return activate(name, "plain JavaScript, the reference for the others");
    default:
      throw new OptionError(
        `backend must be one of auto, ${backendNames.join(", ")}; got ${JSON.stringify(name)}.`,
      );
  }
}

async function activate(name: BackendName, description: string): Promise<BackendChoice> {
  // On failure, tfjs's setBackend only returns false, and leaves no backend in use.
  if (tf.findBackend(name) && (await tf.setBackend(name))) return { name, description };
  throw new BackendError(
    `The ${name} backend (${description}) did not start here. Choose another.`,
  );
}

async function useSimd(threads: number | undefined): Promise<BackendChoice> {
  const { name, description } = await activate("simd", "WebAssembly SIMD");
  const count = activeSimd()?.machine.setThreads(threads);
  return { name, description: `${description} on ${count} thread${count === 1 ? "" : "s"}` };
}

async function useWebgpu({ adapter, description }: Adapter): Promise<BackendChoice> {
  const { openDevice } = await import("./webgpu/open.ts");
  await openDevice(adapter).catch((cause: Error) => {
    throw new BackendError(
      `${description} did not start (${cause.message}). Use the simd backend instead.`,
      { cause },
    );
  });
  return activate("webgpu", description);
}

async function useFastest(threads: number | undefined, batchSize: number): Promise<BackendChoice> {
  const simd = await useSimd(threads);
  const because = ({ name, description }: BackendChoice, reason: string): BackendChoice => ({
    name,
    description: `${description}; ${reason}`,
  });
  const gpu = await findAdapter().catch(() => undefined);
  if (!gpu) return simd;
  if (gpu.software) return because(simd, "the only GPU adapter is software");
  const onCpu = await timeStep(batchSize);
  try {
    const webgpu = await useWebgpu(gpu);
    const onGpu = await timeStep(batchSize);
    const times = `a trial step took ${onGpu.toFixed(1)} ms on the GPU and ${onCpu.toFixed(1)} ms on the CPU`;
    return because(onGpu * margin < onCpu ? webgpu : await useSimd(threads), times);
  } catch (error) {
    return because(await useSimd(threads), `the GPU failed its trial: ${(error as Error).message}`);
  }
}
