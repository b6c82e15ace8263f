import { tf } from "../tf.ts";
import { SimdBackend } from "./backend.ts";
import { choiceKernels } from "./kernels/choices.ts";
import { elementwiseKernels } from "./kernels/elementwise.ts";
import { fallBack } from "./kernels/fallback.ts";
import { gruKernels } from "./kernels/gru.ts";
import { inPlaceKernels } from "./kernels/in-place.ts";
import { layoutKernels } from "./kernels/layout.ts";
import { matMulKernels } from "./kernels/matmul.ts";
import { reduceKernels } from "./kernels/reduce.ts";
import { rowKernels } from "./kernels/rows.ts";
import type { Inputs, SimdKernel } from "./kernels/shared.ts";

const kernels: Record<string, SimdKernel | undefined> = {
  ...elementwiseKernels,
  ...layoutKernels,
  ...reduceKernels,
  ...matMulKernels,
  ...gruKernels,
  ...rowKernels,
  ...choiceKernels,
  ...inPlaceKernels,
};

/** Makes `simd` known to tfjs, as the backend that it starts with. */
export function registerSimd(): void {
  // A process may load both the ESM and the CJS build of this package.
  if (tf.findBackendFactory("simd")) return;
  tf.registerBackend("simd", () => new SimdBackend(), 10);
  const plainNames = tf.getKernelsForBackend("cpu").map(({ kernelName }) => kernelName);
  for (const kernelName of new Set([...plainNames, ...Object.keys(kernels)])) {
    const kernel = kernels[kernelName];
    tf.registerKernel({
      kernelName,
      backendName: "simd",
      kernelFunc({ backend, inputs, attrs }) {
        const [simd, given] = [backend as SimdBackend, inputs as Inputs];
        simd.recording?.watch(Object.values(given));
        return kernel?.(simd, given, attrs as never) ?? fallBack(simd, kernelName, given, attrs);
      },
    });
  }
}
