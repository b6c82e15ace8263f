import type { tf } from "../../tf.ts";
import type { SimdBackend } from "../backend.ts";
import { Kernel, Operation, panelColumns } from "../codes.ts";
import type { Inputs, SimdKernel } from "./shared.ts";

/** Copies `weights`, `[depth, columns]` or its transpose, into panels, as every step reads them. */
function pack(backend: SimdBackend, weights: tf.TensorInfo, transposed: boolean): tf.TensorInfo {
  const [depth, columns] = transposed ? weights.shape.toReversed() : weights.shape;
  const out = backend.output([
    Math.ceil(columns / panelColumns),
    4 * Math.ceil(depth / 4),
    panelColumns,
  ]);
  const strides = transposed ? [4, 4 * depth] : [4 * columns, 4];
  backend.launch(Kernel.PackPanels, 1, [
    out.pointer,
    backend.pointer(weights),
    ...strides,
    depth,
    columns,
  ]);
  return out;
}

function rowsPerTask(batch: number): number {
  return Math.min(32, 2 * Math.max(2, Math.ceil(batch / 16)));
}

function gru(
  backend: SimdBackend,
  { gates, weights, bias, lengths, initial }: Inputs,
): tf.TensorInfo[] {
  const [batch, steps] = gates.shape;
  const [hidden] = weights.shape;
  const bytes = 4 * hidden;
  const [states, memo, previous] = [1, 4, 1].map((parts) =>
    backend.output([batch, steps, parts * hidden]),
  );
  const panels = batch * steps > 4 ? pack(backend, weights, false) : undefined;
  const taskRows = rowsPerTask(batch);
  backend.launch(Kernel.Gru, Math.ceil(batch / taskRows), [
    ...[4 * steps * bytes, steps * bytes, 4, panels ? 0 : 3 * bytes, 4, Operation.Identity],
    ...[batch, steps, bytes, taskRows],
    ...[panels ?? weights, lengths, memo, previous, gates, bias, initial, states].map((tensor) =>
      backend.pointer(tensor),
    ),
  ]);
  if (panels) backend.disposeData(panels.dataId);
  return [states, memo, previous];
}

function gruGradient(
  backend: SimdBackend,
  { dStates, weights, lengths, memo, previous }: Inputs,
): tf.TensorInfo[] {
  const [batch, steps, hidden] = dStates.shape;
  const bytes = 4 * hidden;
  const [dGates, dShares] = [0, 1].map(() => backend.output([batch, steps, 3 * hidden]));
  const [dInitial, spare] = [0, 1].map(() => backend.output([batch, hidden]));
  const panels = pack(backend, weights, true);
  const taskRows = rowsPerTask(batch);
  backend.launch(Kernel.GruGradient, Math.ceil(batch / taskRows), [
    ...[bytes, 3 * steps * bytes, 4, 0, 4, Operation.Identity],
    ...[batch, steps, bytes, taskRows],
    ...[panels, lengths, memo, previous, dStates, dGates, dShares, dInitial, spare].map((tensor) =>
      backend.pointer(tensor),
    ),
  ]);
  for (const { dataId } of [panels, spare]) backend.disposeData(dataId);
  return [dGates, dShares, dInitial];
}

export const gruKernels: Record<string, SimdKernel> = { Gru: gru, GruGradient: gruGradient };
