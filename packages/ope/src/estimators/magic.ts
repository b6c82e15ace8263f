import { dot, LogError, sum } from "@lp/core";
import { type EvaluateOptions, prepare } from "../evaluate.ts";
import { intervalOf } from "../inference/interval.ts";
import { combine } from "../inference/resample.ts";
import type { LogInput } from "../log/input.ts";
import { stepsOf } from "../log/steps.ts";
import type { Estimate } from "../result.ts";
import { hashLearners } from "../sums/learners.ts";
import { addEpisodes, emptyTable } from "../sums/table.ts";
import { vector } from "../vectors.ts";
import { spreadHorizons } from "./spans.ts";
import { weightedEstimates } from "./weighted.ts";

/** MAGIC's estimate, and the blend that made it. */
export interface MagicResult {
  /** Its interval is widened by the blend's estimated bias, but is not one to decide on. */
  estimate: Estimate;
  /** The share of each return that uses weights for `steps` steps, and the value model after. */
  blend: { steps: number; share: number }[];
}

/**
 * MAGIC (Thomas and Brunskill, 2016): the blend of partial returns, from the direct method to WDR,
 * with the least estimated squared error. Their covariance is the jackknife's, and a return's bias
 * is its distance from WDR's 90% interval.
 */
export function magic(
  input: LogInput,
  options: Omit<EvaluateOptions, "marginal" | "sensitivity" | "confounding" | "worthwhile"> = {},
): MagicResult {
  const { log, settings } = prepare(input, options);
  if (!log.q)
    throw new LogError({ column: "q" }, "MAGIC needs action values", "Fit them with crossFitQ");
  const steps = stepsOf(log, settings);
  const table = emptyTable();
  addEpisodes(table, steps, hashLearners(log));
  const horizons = spreadHorizons(steps.horizon, 12);
  const { values, partial } = weightedEstimates(table, settings.gamma, horizons, settings);
  // Where the weights run out, the later returns are undefined and take no part.
  const returns = [
    values.dm,
    ...partial
      .map(({ modelled }) => modelled)
      .filter(({ jackknife }) => jackknife.every(Number.isFinite)),
  ];
  const { lower, upper } = intervalOf(returns[returns.length - 1], 0.9);
  const bias = vector(returns.length, (index) => {
    const { value } = returns[index];
    return value - Math.min(upper ?? value, Math.max(lower ?? value, value));
  });
  const deviations = returns.map(({ jackknife }) => {
    const mean = sum(jackknife) / jackknife.length;
    return jackknife.map((value) => value - mean || 0);
  });
  const shares = minimizeOnSimplex(
    deviations.map((row, i) =>
      vector(returns.length, (j) => dot(row, deviations[j]) + bias[i] * bias[j]),
    ),
  );
  const blended = returns.reduce(
    (total, part, index) => (shares[index] > 0 ? combine(total, part, shares[index]) : total),
    combine(values.dm, values.dm, -1),
  );
  const estimate = intervalOf(blended, settings.confidence);
  const allowance = Math.abs(dot(shares, bias));
  return {
    estimate: {
      value: estimate.value,
      lower: estimate.lower === null ? null : estimate.lower - allowance,
      upper: estimate.upper === null ? null : estimate.upper + allowance,
    },
    blend: Array.from(shares, (share, index) => ({ steps: horizons[index - 1] ?? 0, share })),
  };
}

/** The x ≥ 0 with Σx = 1 that minimizes xᵀMx, by exact moves between pairs of coordinates. */
function minimizeOnSimplex(matrix: readonly Float64Array[]): Float64Array {
  const shares = vector(matrix.length, () => 1 / matrix.length);
  for (let sweep = 0; sweep < 200; sweep++) {
    matrix.forEach((first, i) => {
      matrix.slice(0, i).forEach((second, j) => {
        const curvature = first[i] - 2 * first[j] + second[j];
        if (!(curvature > 0)) return;
        const wanted = (dot(second, shares) - dot(first, shares)) / curvature;
        const move = Math.max(-shares[i], Math.min(shares[j], wanted));
        shares[i] += move;
        shares[j] -= move;
      });
    });
  }
  return shares;
}
