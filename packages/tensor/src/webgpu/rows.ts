import { maskedLogProbability } from "../ops/choices.ts";
import { type GpuKernel, type Inputs, produce, sizeOf } from "./shared.ts";

/** A negative index becomes a huge unsigned one, so one comparison finds any outside the table. */
const rowOf = (entry: string): string => `let row = u32(indices[${entry}]);`;

function tableSizes({ table, indices }: Inputs): Record<string, number> {
  return { rows: table.shape[0], width: table.shape[1], bag: indices.shape[1] };
}

function choiceSizes({ shape }: Inputs[string], guide: Inputs[string]): Record<string, number> {
  return { choices: shape[shape.length - 1], period: sizeOf(guide.shape) };
}

/** A thread for each row of choices, in which `allowed` is the mask's word for the choice `at`. */
const eachChoice = (statement: string): string => `
  for (var at = index * choices; at < (index + 1) * choices; at++) {
    let allowed = mask[at % period] != 0;
    ${statement}
  }`;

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

  MaskedLogSoftmax: (backend, { logits, mask }) =>
    produce(backend, {
      shape: logits.shape,
      threads: sizeOf(logits.shape.slice(0, -1)),
      reads: { logits, mask },
      sizes: choiceSizes(logits, mask),
      body: `
        var peak = ${maskedLogProbability};
        var sum = 0.0;
        ${eachChoice("if (allowed) { peak = max(peak, logits[at]); }")}
        ${eachChoice("if (allowed) { sum += exp(logits[at] - peak); }")}
        ${eachChoice(`out[at] = select(${maskedLogProbability}, logits[at] - peak - log(sum), allowed);`)}`,
    }),

  MaskedLogSoftmaxGradient: (backend, { dy, y, mask }) =>
    produce(backend, {
      shape: y.shape,
      threads: sizeOf(y.shape.slice(0, -1)),
      reads: { dy, y, mask },
      sizes: choiceSizes(y, mask),
      body: `
        var sum = 0.0;
        ${eachChoice("if (allowed) { sum += dy[at]; }")}
        ${eachChoice("out[at] = select(0, dy[at] - exp(y[at]) * sum, allowed);")}`,
    }),

  Pick: (backend, { values, indices }) =>
    produce(backend, {
      shape: values.shape.slice(0, -1),
      reads: { values, indices },
      sizes: choiceSizes(values, indices),
      body: `${rowOf("index % period")} out[index] = select(0, values[index * choices + row], row < choices);`,
    }),

  PickGradient: (backend, { dy, indices }, { shape }: { shape: number[] }) =>
    produce(backend, {
      shape,
      reads: { dy, indices },
      sizes: choiceSizes({ ...dy, shape }, indices),
      body: `${rowOf("index / choices % period")} out[index] = select(0, dy[index / choices], row == index % choices);`,
    }),
};
