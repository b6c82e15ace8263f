import { Matrix } from "ml-matrix";
import type { Filter } from "./belief.ts";
import { priors, rateAt, sigmoid } from "./dynamics.ts";
import type { Replay, Span } from "./replay.ts";

/** The log posterior of the dynamics near one point. */
export interface Linearized {
  /** `[free, free]`: its Gauss–Newton curvature. */
  curvature: Matrix;
  /** `[spans, free]`: each learner's gradient of the log likelihood. */
  scores: Matrix;
}

const nudge = 1e-3;

/** Differentiates each predicted logit along the `free` coordinates, by finite differences. */
export function linearize(
  replay: Replay,
  spans: readonly Span[],
  point: readonly number[],
  free: readonly number[],
  filterAt: (coordinates: readonly number[]) => Filter,
): Linearized {
  const [rows, owners, logits]: number[][] = [[], [], []];
  const centre = filterAt(point);
  spans.forEach((span, owner) => {
    replay.run(centre, [span], (row, logit) => {
      rows.push(row);
      owners.push(owner);
      logits.push(logit);
    });
  });
  const success = Float64Array.from(logits, sigmoid);
  const weights = success.map((chance) => chance * (1 - chance));
  const slopes = free.map((coordinate) => {
    const slope = new Float64Array(rows.length);
    let at = 0;
    replay.run(filterAt(point.with(coordinate, point[coordinate] + nudge)), spans, (_, logit) => {
      slope[at] = (logit - logits[at]) / nudge;
      at++;
    });
    if (coordinate === rateAt)
      centreWithinItems(
        slope,
        weights,
        rows.map((row) => replay.item[row]),
      );
    return slope;
  });

  const curvature = Matrix.diag(free.map((coordinate) => priors[coordinate].deviation ** -2));
  const scores = Matrix.zeros(spans.length, free.length);
  slopes.forEach((slope, first) => {
    const byOwner = new Float64Array(spans.length);
    for (let at = 0; at < rows.length; at++) {
      byOwner[owners[at]] += slope[at] * (replay.log.outcome[rows[at]] - success[at]);
    }
    scores.setColumn(first, byOwner);
    for (let second = 0; second <= first; second++) {
      let sum = curvature.get(first, second);
      for (let at = 0; at < rows.length; at++) sum += weights[at] * slope[at] * slopes[second][at];
      curvature.set(first, second, sum).set(second, first, sum);
    }
  });
  return { curvature, scores };
}

/**
 * Where everyone takes items in one order, easier later items look just like learning. Centring
 * leaves only the evidence that cannot be faked so: the same item, met after more or less practice.
 */
function centreWithinItems(
  slope: Float64Array,
  weights: Float64Array,
  items: readonly number[],
): void {
  const count = items.reduce((most, item) => Math.max(most, item + 1), 0);
  const [sums, totals] = [new Float64Array(count), new Float64Array(count)];
  items.forEach((item, at) => {
    sums[item] += weights[at] * slope[at];
    totals[item] += weights[at];
  });
  items.forEach((item, at) => {
    if (totals[item] > 0) slope[at] -= sums[item] / totals[item];
  });
}
