import { LogError } from "@lp/core";
import { type Observation, ObservationTable } from "./observations.ts";
import type { Scorer } from "./scorer.ts";

/** What was on offer, and the place of what was chosen. */
export interface Demonstration {
  observation: Observation;
  action: number;
}

/** Packs logged steps, refusing any whose action was not on offer. */
export function packSteps(
  scorer: Scorer,
  steps: readonly Demonstration[],
): { table: ObservationTable; actions: Int32Array } {
  if (steps.length === 0) throw new LogError({}, "there are no steps", "Give at least one");
  const table = new ObservationTable(scorer);
  const actions = Int32Array.from(steps, ({ observation, action }) => {
    const row = table.write(observation);
    const inside = Number.isInteger(action) && action >= 0 && action < scorer.actions;
    if (inside && table.mask[row * scorer.actions + action]) return action;
    const remedy = "Store each step's own candidates, and the place of the chosen one among them";
    throw new LogError({ row: row + 1, column: "action" }, `${action} was not on offer`, remedy);
  });
  return { table, actions };
}
