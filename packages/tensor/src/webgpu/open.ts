import { tf } from "../tf.ts";
import { GpuBackend } from "./backend.ts";
import { choiceKernels } from "./choices.ts";
import { gruKernels } from "./gru.ts";
import { layerKernels } from "./layers.ts";
import { layoutKernels } from "./layout.ts";
import { rowKernels } from "./rows.ts";
import type { Inputs } from "./shared.ts";

const limits = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxComputeWorkgroupStorageSize",
  "maxComputeWorkgroupSizeX",
  "maxComputeInvocationsPerWorkgroup",
] as const;

for (const [kernelName, kernel] of Object.entries({
  ...layerKernels,
  ...layoutKernels,
  ...rowKernels,
  ...choiceKernels,
  ...gruKernels,
})) {
  if (tf.getKernel(kernelName, "webgpu")) tf.unregisterKernel(kernelName, "webgpu");
  tf.registerKernel({
    kernelName,
    backendName: "webgpu",
    kernelFunc: ({ backend, inputs, attrs }) =>
      kernel(backend as GpuBackend, inputs as Inputs, attrs as never),
  });
}

// What runs where must not depend on a tensor's size, or small tests would never run a shader.
tf.env().set("WEBGPU_CPU_FORWARD", false);
// Enough for a whole training step to be submitted at once.
tf.env().set("WEBGPU_DEFERRED_SUBMIT_BATCH_SIZE", 128);

let current: GpuBackend | undefined;

/** Registers `webgpu` on a device of this adapter, unless there is one that still works. */
export async function openDevice(adapter: GPUAdapter): Promise<void> {
  if (current && !current.failure) return;
  const requiredLimits = Object.fromEntries(limits.map((name) => [name, adapter.limits[name]]));
  const backend = new GpuBackend(
    await adapter.requestDevice({ requiredLimits }),
    (adapter as { info?: GPUAdapterInfo }).info,
  );
  if (tf.findBackendFactory("webgpu")) tf.removeBackend("webgpu");
  tf.registerBackend("webgpu", () => backend, 0);
  current = backend;
}
