import type { tf } from "../../tf.ts";
import type { SimdBackend } from "../backend.ts";
import { Kernel, Operation } from "../codes.ts";
import { map } from "./elementwise.ts";
import { type Inputs, type SimdKernel, sizeOf, taskSize } from "./shared.ts";

/** Launches a kernel along the last axis of `shape`, guided by a mask or by indices. */
function launchChoices(
  backend: SimdBackend,
  kernel: Kernel,
  shape: number[],
  outShape: number[],
  { x, guide, y }: Inputs,
): tf.TensorInfo {
  const choices = shape[shape.length - 1];
  const rows = sizeOf(shape.slice(0, -1));
  const picks = kernel === Kernel.Pick || kernel === Kernel.PickGradient;
  const guideRows = guide ? sizeOf(guide.shape) / (picks ? 1 : choices) : 1;
  const out = backend.output(outShape, x.dtype);
  const taskRows = taskSize(rows, picks ? 4 : 4 * choices + 32);
  const pointers = [out, x, guide, y].map((tensor) => backend.pointer(tensor));
  backend.launch(kernel, Math.ceil(rows / taskRows), [
    ...pointers,
    rows,
    guideRows,
    4 * choices,
    taskRows,
  ]);
  return out;
}

function logSoftmax(backend: SimdBackend, { logits, mask }: Inputs): tf.TensorInfo {
  const { shape } = logits;
  return launchChoices(backend, Kernel.LogSoftmax, shape, shape, { x: logits, guide: mask });
}

export const choiceKernels: Record<string, SimdKernel> = {
  Softmax(backend, { logits }, { dim }: tf.SoftmaxAttrs) {
    const alongLast = dim === -1 || dim === logits.shape.length - 1;
    if (logits.dtype !== "float32" || !alongLast) return undefined;
    const logs = logSoftmax(backend, { logits });
    const out = map(backend, Operation.Exp, "float32", logs);
    backend.disposeData(logs.dataId);
    return out;
  },
  MaskedLogSoftmax: logSoftmax,
  MaskedLogSoftmaxGradient: (backend, { dy, y, mask }) =>
    launchChoices(backend, Kernel.LogSoftmaxGradient, y.shape, y.shape, { x: dy, guide: mask, y }),
  Pick: (backend, { values, indices }) =>
    launchChoices(backend, Kernel.Pick, values.shape, values.shape.slice(0, -1), {
      x: values,
      guide: indices,
    }),
  PickGradient: (backend, { dy, indices }, { shape }: { shape: number[] }) =>
    launchChoices(backend, Kernel.PickGradient, shape, shape, { x: dy, guide: indices }),
};
