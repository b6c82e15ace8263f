import type { SimdBackend } from "../backend.ts";
import { Kernel, Operation } from "../codes.ts";
import { sizeOf, taskSize } from "./shared.ts";

/** Values in memory, with the number of elements between neighbours along each axis. */
export interface View {
  pointer: number;
  strides: number[];
}

/** Row-major strides of `shape`, broadcast to `rank` axes: 0 wherever values repeat. */
export function stridesOf(shape: readonly number[], rank = shape.length): number[] {
  const strides = new Array<number>(rank).fill(0);
  for (let back = 1, stride = 1; back <= shape.length; back++) {
    const length = shape[shape.length - back];
    if (length > 1) strides[rank - back] = stride;
    stride *= length;
  }
  return strides;
}

/** Applies `operation` to each element of `shape`. `views` are the output and up to three inputs. */
export function launchMap(
  backend: SimdBackend,
  operation: Operation,
  shape: number[],
  views: View[],
): void {
  const size = sizeOf(shape);
  if (size === 0) return;
  // Innermost first. Neighbouring axes that every view walks as one are merged.
  const axes: number[][] = [];
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    if (shape[axis] === 1) continue;
    const strides = [0, 1, 2, 3].map((at) => 4 * (views[at]?.strides[axis] ?? 0));
    const inner = axes.at(-1);
    if (inner && strides.every((stride, at) => stride === inner[0] * inner[at + 1]))
      inner[0] *= shape[axis];
    else axes.push([shape[axis], ...strides]);
  }
  while (axes.length < 2) axes.push([1, 4, 0, 0, 0]);
  const costly = operation >= Operation.Tanh && operation <= Operation.Softplus;
  const perTask = taskSize(size, costly ? 2 : 0.5, 16);
  const pointers = [0, 1, 2, 3].map((at) => views[at]?.pointer ?? 0);
  backend.launch(
    Kernel.Map,
    Math.ceil(size / perTask),
    [operation, size, perTask].concat(pointers, ...axes),
  );
}
