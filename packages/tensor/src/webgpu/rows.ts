import { type GpuKernel, type Inputs, produce, rowOf } from "./shared.ts";

function tableSizes({ table, indices }: Inputs): Record<string, number> {
  return { rows: table.shape[0], width: table.shape[1], bag: indices.shape[1] };
}

export const rowKernels: Record<string, GpuKernel> = {
  GatherRows: (backend, inputs) =>
    produce(backend, {
      shape: [inputs.indices.shape[0], inputs.table.shape[1]],
      dtype: inputs.table.dtype,
      reads: inputs,
      sizes: tableSizes(inputs),
      body: `${rowOf("index / width")} out[index] = select(0, table[row * width + index % width], row < rows);`,
    }),

  SumRows: (backend, inputs) =>
    produce(backend, {
      shape: [inputs.indices.shape[0], inputs.table.shape[1]],
      reads: inputs,
      sizes: tableSizes(inputs),
      body: `
        var sum = 0.0;
        for (var entry = index / width * bag; entry < (index / width + 1) * bag; entry++) {
          ${rowOf("entry")}
          if (row < rows) { sum += weights[entry] * table[row * width + index % width]; }
        }
        out[index] = sum;`,
    }),

  DotRows: (backend, inputs) =>
    produce(backend, {
      shape: inputs.indices.shape,
      reads: inputs,
      sizes: tableSizes(inputs),
      body: `
        ${rowOf("index")}
        var sum = 0.0;
        for (var at = 0u; at < width && row < rows; at++) { sum += table[row * width + at] * vectors[index / bag * width + at]; }
        out[index] = sum;`,
    }),

  // A thread owns one column of every `stride`th row, so nothing is atomic and the order is fixed.
  ScatterRows(backend, inputs, { rows }: { rows: number }) {
    const [[bags, bag], [, width]] = [inputs.indices.shape, inputs.vectors.shape];
    const stride = Math.min(rows, 128);
    return produce(backend, {
      shape: [rows, width],
      threads: stride * width,
      reads: inputs,
      sizes: { rows, width, bag, entries: bags * bag, stride },
      body: `
        let column = index % width;
        for (var row = index / width; row < rows; row += stride) { out[row * width + column] = 0; }
        for (var entry = 0u; entry < entries; entry++) {
          ${rowOf("entry")}
          if (row < rows && row % stride == index / width) {
            out[row * width + column] += ${inputs.weights ? "weights[entry] * " : ""}vectors[entry / bag * width + column];
          }
        }`,
    });
  },
};
