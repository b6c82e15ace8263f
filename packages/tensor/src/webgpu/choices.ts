import { maskedLogProbability } from "../ops/choices.ts";
import { type GpuKernel, type Inputs, produce, rowOf, sizeOf } from "./shared.ts";

function choiceSizes({ shape }: Inputs[string], guide: Inputs[string]): Record<string, number> {
  return { choices: shape[shape.length - 1], period: sizeOf(guide.shape) };
}

/** A thread for each row of choices, in which `allowed` is the mask's word for the choice `at`. */
const eachChoice = (statement: string): string => `
  for (var at = index * choices; at < (index + 1) * choices; at++) {
    let allowed = mask[at % period] != 0;
    ${statement}
  }`;

export const choiceKernels: Record<string, GpuKernel> = {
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
