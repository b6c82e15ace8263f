import { sum } from "@lp/core";
import { discountedSums, type Steps, targetOf } from "../log/steps.ts";

/** Sums over decisions and over the actions that the logging policy does not take there. */
export interface Unsupported {
  /** Σ π(a|s). */
  mass: number;
  /** Σ π(a|s) |Q(s, a) − Q(s, logged action)|: how far `q` alone moves an estimate. */
  credit: number;
}

/** An action is unsupported where the target takes it this many times as often as the logger. */
const supportRatio = 1000;

export function unsupportedOf({ log, horizon }: Steps): Unsupported {
  const { episodeOffsets: offsets, action, mask, loggingProbs, propensity, q } = log;
  if (!mask && !loggingProbs && !propensity?.includes(1)) return { mass: 0, credit: 0 };
  const targetProbs = targetOf(log);
  const width = log.actions.length;
  let mass = 0;
  let credit = 0;
  for (let episode = 0; episode + 1 < offsets.length; episode++) {
    const end = Math.min(offsets[episode + 1], offsets[episode] + horizon);
    for (let row = offsets[episode]; row < end; row++) {
      const forced = propensity?.[row] === 1;
      if (!forced && !mask && !loggingProbs) continue;
      const logged = row * width + action[row];
      for (let at = row * width; at < (row + 1) * width; at++) {
        const rare = loggingProbs && !(targetProbs[at] <= supportRatio * loggingProbs[at]);
        if (forced ? at === logged : !rare && mask?.[at] !== 0) continue;
        mass += targetProbs[at];
        if (q) credit += targetProbs[at] * Math.abs(q[at] - q[logged]);
      }
    }
  }
  return { mass, credit };
}

/** `[actions]`: the `credit` of each action that was never `taken`, and 0 for the others. */
export function absentCreditOf(steps: Steps, taken: Float64Array): number[] {
  const { log, targetMass } = steps;
  const { action, q } = log;
  const targetProbs = targetOf(log);
  const width = log.actions.length;
  return Array.from(taken, (count, absent) => {
    if (!q || count > 0 || targetMass[absent] === 0) return 0;
    const creditAt = (row: number): number =>
      targetProbs[row * width + absent] *
      Math.abs(q[row * width + absent] - q[row * width + action[row]]);
    return sum(discountedSums({ ...steps, gamma: 1 }, creditAt));
  });
}
