import { availableParallelism } from "node:os";
import { runPeer } from "../peer.ts";
import type { CqlSizes } from "./cql.ts";
import type { GruSizes } from "./gru.ts";

/** As many as the simd backend takes. */
const threads = Math.min(availableParallelism(), 8);

/** Milliseconds. */
export function torchCql(
  { batchSize, members, stateSize, hidden, actions }: CqlSizes,
  device = "cpu",
): { step: number; action: number } {
  return runPeer("cql_step", device, threads, batchSize, members, stateSize, hidden, actions);
}

export function torchGru(
  { batch, steps, inputs, hidden, attention, outputs }: GruSizes,
  device = "cpu",
): { step: number } {
  return runPeer("gru_step", device, threads, batch, steps, inputs, hidden, attention, outputs);
}

/** A row of a table of timings. */
export function beside(ours: number, theirs: number): object {
  const rounded = (value: number): number => Number(value.toPrecision(3));
  return {
    "lp (ms)": rounded(ours),
    "PyTorch (ms)": rounded(theirs),
    ratio: Number((ours / theirs).toFixed(2)),
  };
}
