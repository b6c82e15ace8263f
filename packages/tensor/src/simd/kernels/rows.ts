import type { SimdBackend } from "../backend.ts";
import { Kernel } from "../codes.ts";
import { type Inputs, type SimdKernel, taskSize } from "./shared.ts";

/** Launches a kernel on a `table`, `indices` in bags, their `weights`, and a vector for each bag. */
function launchRows(
  backend: SimdBackend,
  kernel: Kernel,
  { table, indices, weights, vectors }: Inputs,
): void {
  const [tableRows, width] = table.shape;
  const [bags, bagSize] = indices.shape;
  const scatters = kernel === Kernel.ScatterRows;
  const work = bagSize * (width + 16) * 0.5;
  // Every task of a scatter reads all the indices, so it has few.
  const count = scatters ? tableRows : bags;
  const scatterTasks = bags * work + tableRows * width > 65536 ? 4 : 1;
  const taskRows = scatters
    ? Math.max(1, Math.ceil(tableRows / scatterTasks))
    : taskSize(bags, work);
  const pointers = [table, indices, weights, vectors].map((tensor) => backend.pointer(tensor));
  backend.launch(kernel, Math.ceil(count / taskRows), [
    ...pointers,
    tableRows,
    bags,
    bagSize,
    4 * width,
    taskRows,
  ]);
}

function writeVectors(kernel: Kernel): SimdKernel {
  return (backend, inputs) => {
    const vectors = backend.output(
      [inputs.indices.shape[0], inputs.table.shape[1]],
      inputs.table.dtype,
    );
    launchRows(backend, kernel, { ...inputs, vectors });
    return vectors;
  };
}

export const rowKernels: Record<string, SimdKernel> = {
  GatherRows: writeVectors(Kernel.GatherRows),
  SumRows: writeVectors(Kernel.SumRows),
  DotRows(backend, inputs) {
    const weights = backend.output(inputs.indices.shape);
    launchRows(backend, Kernel.DotRows, { ...inputs, weights });
    return weights;
  },
  ScatterRows(backend, inputs, { rows }: { rows: number }) {
    const table = backend.output([rows, inputs.vectors.shape[1]]);
    launchRows(backend, Kernel.ScatterRows, { ...inputs, table });
    return table;
  },
};
