import { sum } from "@lp/core";
import { covering } from "../log/horizon.ts";
import { slotWidth, stepSum, type Table } from "../sums/table.ts";
import { vector } from "../vectors.ts";

/** At most `most` evenly spread horizons, ending with `horizon`. */
export function spreadHorizons(horizon: number, most: number): number[] {
  const count = Math.min(horizon, most);
  return Array.from({ length: count }, (_, index) => Math.ceil(((index + 1) * horizon) / count));
}

/** Weights are judged over the steps that hold 99% of the logged discounted steps. */
export function stepsThatCount({ slots }: Table, gamma: number): number {
  return covering(
    vector(slots.length - 1, (time) => gamma ** time * slots[time + 1].count),
    0.99,
  );
}

const negligible = 1e-9;

/**
 * How many steps a resample needs. Past them the discount is below a billionth, and so is the share
 * of any estimator's terms, whichever learners are drawn.
 */
export function stepsThatVary({ slots, rows }: Table, gamma: number): number {
  const steps = slots.length - 1;
  const faded = Math.ceil(Math.log(negligible) / Math.log(gamma));
  if (gamma === 1 || faded >= steps) return steps;
  const [plain, normalized, logged] = [0, 1, 2].map(() => new Float64Array(steps));
  for (const row of rows) {
    for (let time = 0, at = slotWidth; at < row.length; time++, at += slotWidth) {
      const size = Math.abs(row[at + stepSum.reward]) + Math.abs(row[at + stepSum.residual]);
      plain[time] += size;
      const weight = row[at + stepSum.weight];
      if (weight > 0) normalized[time] = Math.max(normalized[time], size / weight);
      logged[time] += Math.abs(row[at + stepSum.logged]);
    }
  }
  const terms = [
    plain.map((size, time) => size && size * 2 ** slots[time + 1].exponent),
    normalized,
    logged,
  ].map((sizes) => sizes.map((size, time) => gamma ** time * size));
  if (!terms.every((sizes) => Number.isFinite(sum(sizes)))) return steps;
  return Math.max(faded, ...terms.map((sizes) => covering(sizes, 1 - negligible)));
}
