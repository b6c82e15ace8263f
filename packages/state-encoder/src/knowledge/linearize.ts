import { sigmoid } from "@lp/core";
import { Matrix } from "ml-matrix";
import type { Filter } from "./belief.ts";
import { priors, rateAt } from "./dynamics.ts";
import type { Span } from "./held-out.ts";
import type { Replay } from "./replay.ts";

/** The log posterior of the dynamics near one point. */
export interface Linearized {
  /** `[free, free]`: its Gauss–Newton curvature. */
  curvature: Matrix;
  /** `[groups, free]`: the gradient of the log likelihood, for each group of whole learners. */
  scores: Matrix;
}

const nudge = 1e-3;
/** Each draw from the posterior reweights every group, so past this many, learners share one. */
const mostGroups = 1000;

/**
 * Differentiates each predicted logit along the `free` coordinates, by finite differences. While
 * `sceptical`, the rate of learning draws on less evidence, of a kind that is harder to fake.
 */
export function linearize(
  replay: Replay,
  spans: readonly Span[],
  point: readonly number[],
  free: readonly number[],
  filterAt: (coordinates: readonly number[]) => Filter,
  sceptical: boolean,
): Linearized {
  const [rows, groupOf, logits]: number[][] = [[], [], []];
  const groups = Math.min(spans.length, mostGroups);
  const centre = filterAt(point);
  spans.forEach((span, at) => {
    replay.run(centre, span, (row, logit) => {
      rows.push(row);
      groupOf.push(at % groups);
      logits.push(logit);
    });
  });
  const success = Float64Array.from(logits, sigmoid);
  const weights = success.map((chance) => chance * (1 - chance));
  const slopes = free.map((coordinate) => {
    const slope = new Float64Array(rows.length);
    let at = 0;
    const nudged = filterAt(point.with(coordinate, point[coordinate] + nudge));
    const note = (_row: number, logit: number): void => {
      slope[at] = (logit - logits[at]) / nudge;
      at++;
    };
    for (const span of spans) replay.run(nudged, span, note);
    return sceptical && coordinate === rateAt
      ? projectOnPractice(replay, rows, slope, weights)
      : slope;
  });

  const curvature = Matrix.diag(free.map((coordinate) => priors[coordinate].deviation ** -2));
  const scores = Matrix.zeros(groups, free.length);
  slopes.forEach((slope, first) => {
    const byGroup = new Float64Array(groups);
    for (let at = 0; at < rows.length; at++) {
      byGroup[groupOf[at]] += slope[at] * (replay.log.outcome[rows[at]] - success[at]);
    }
    scores.setColumn(first, byGroup);
    for (let second = 0; second <= first; second++) {
      let sum = curvature.get(first, second);
      for (let at = 0; at < rows.length; at++) sum += weights[at] * slope[at] * slopes[second][at];
      curvature.set(first, second, sum).set(second, first, sum);
    }
  });
  return { curvature, scores };
}

/**
 * Where everyone takes items in one order, easier later items look just like learning, and so does
 * any misfit between strong and weak learners. So the rate's slope is replaced by its regression on
 * the one thing that neither can fake: having had more practice than others who met the same item.
 */
function projectOnPractice(
  replay: Replay,
  rows: readonly number[],
  slope: Float64Array,
  weights: Float64Array,
): Float64Array {
  const { item, practice } = replay;
  const count = rows.reduce((most, row) => Math.max(most, item[row] + 1), 0);
  const [sums, totals] = [new Float64Array(count), new Float64Array(count)];
  rows.forEach((row, at) => {
    sums[item[row]] += weights[at] * practice[row];
    totals[item[row]] += weights[at];
  });
  const extra = Float64Array.from(
    rows,
    (row) => practice[row] - sums[item[row]] / (totals[item[row]] || 1),
  );
  let [covariance, variance] = [0, 1e-6];
  extra.forEach((value, at) => {
    covariance += weights[at] * value * slope[at];
    variance += weights[at] * value * value;
  });
  return extra.map((value) => (value * covariance) / variance);
}
