import type { AdamSettings } from "../../adam.ts";
import type { tf } from "../../tf.ts";
import type { SimdBackend } from "../backend.ts";
import { Kernel, Operation } from "../codes.ts";
import { map } from "./elementwise.ts";
import { bits, type Inputs, type SimdKernel, sizeOf, taskSize } from "./shared.ts";
import { launchMap } from "./strided.ts";

/** Readies a variable for a change in place: what was taken from it moves to a copy of the old values. */
function writable(backend: SimdBackend, variable: tf.TensorInfo): number {
  const storage = backend.storage(variable);
  for (const view of backend.recording?.changes(storage) ?? []) {
    const source = backend.view(variable, [view.size], (view.pointer - storage.pointer) / 4);
    const copy = map(backend, Operation.Identity, view.dtype, source);
    const { block, pointer } = backend.storage(copy);
    block.references++;
    backend.heap.release(view.block);
    Object.assign(view, { block, pointer });
    for (const { dataId } of [source, copy]) backend.disposeData(dataId);
  }
  return storage.pointer;
}

function overwrite(backend: SimdBackend, { variable, value }: Inputs): [] {
  const pointers = [writable(backend, variable), backend.pointer(value)];
  launchMap(
    backend,
    Operation.Identity,
    [sizeOf(value.shape)],
    pointers.map((pointer) => ({ pointer, strides: [1] })),
  );
  return [];
}

function adam(backend: SimdBackend, inputs: Inputs, settings: AdamSettings): [] {
  const { values, mean, variance, target, gradient, norm, steps, rate } = inputs;
  const { beta1, beta2, epsilon, weightDecay, maxGradientNorm, polyak } = settings;
  const [size] = values.shape;
  const perTask = taskSize(size, 1, 16);
  backend.launch(Kernel.Adam, Math.ceil(size / perTask), [
    ...[values, mean, variance, target].map((variable) =>
      variable ? writable(backend, variable) : 0,
    ),
    ...[gradient, norm, steps, rate].map((tensor) => backend.pointer(tensor)),
    size,
    perTask,
    ...[1 - beta1, 1 - beta2, Math.log(beta1), Math.log(beta2)].map(bits),
    ...[epsilon, weightDecay, maxGradientNorm, polyak].map(bits),
  ]);
  return [];
}

export const inPlaceKernels: Record<string, SimdKernel> = { Overwrite: overwrite, Adam: adam };
