import { sum } from "@lp/core";
import { type Steps, targetOf } from "../log/steps.ts";
import type { StateModel } from "../models/projection.ts";
import { vector } from "../vectors.ts";

/** What may be wrong with the part of an estimate that no logged decision corrects. */
export interface Unvisited {
  /** The share of the target's discounted decisions that the log never shows at the same step. */
  share: number;
  /** What the same decisions at other steps say that `q` misses there, with its standard error. */
  effect: number;
  error: number;
}

/**
 * Where the target would take an action that the log never took in that state and step, marginalized
 * DR leans on `q` alone, and its terms show no sign of the risk. With m such mass on a state and
 * action that has n residuals over all steps, the effect is Σ m δ̄ and its error s √(Σ m² / (n + 1)),
 * where s is the `deviation` of the return: what one unseen decision might be worth. Only discrete
 * states can be counted so.
 *
 * @param weight `[steps]`: wₜρₜ, normalized.
 */
export function unvisitedOf(
  steps: Steps,
  { projections, cells }: StateModel,
  weight: Float64Array,
  deviation: number,
): Unvisited {
  if (!cells) return { share: 0, effect: 0, error: 0 };
  const { log, gamma, residual } = steps;
  const targetProbs = targetOf(log);
  const width = log.actions.length;
  const [mass, visits, residuals, lastSeen] = [0, 1, 2, 3].map(
    () => new Float64Array(cells.examples.length * width),
  );

  let total = 0;
  projections.forEach(({ rows }, time) => {
    const discount = gamma ** time / log.episodeLearner.length;
    for (const row of rows) {
      const at = cells.cellOf[row] * width + log.action[row];
      lastSeen[at] = time + 1;
      visits[at]++;
      residuals[at] += residual[row];

      total += discount * weight[row];
    }
    for (const row of rows) {
      const arriving = time === 0 ? discount : discount * weight[row - 1];
      for (let action = 0, at = cells.cellOf[row] * width; action < width; action++, at++) {
        if (lastSeen[at] <= time) mass[at] += arriving * targetProbs[row * width + action];
      }
    }
  });
  const weighted = (term: (at: number) => number): number =>
    sum(vector(mass.length, (at) => mass[at] * term(at)));
  return {
    share: Math.min(1, sum(mass) / total || 0),
    effect: weighted((at) => residuals[at] / Math.max(1, visits[at])),
    error: deviation * Math.sqrt(weighted((at) => mass[at] / (visits[at] + 1))),
  };
}
