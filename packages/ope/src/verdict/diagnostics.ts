import { alignScales } from "../estimators/weighted.ts";
import { finite } from "../inference/interval.ts";
import type { Diagnostics, WeightSummary } from "../result.ts";
import { bucketCount, learnersIn } from "../sums/learners.ts";
import { expectedMoments } from "../sums/moments.ts";
import { binWeight, type Profile } from "../sums/profile.ts";
import { slotWidth, stepSum, type Table } from "../sums/table.ts";
import { effectiveSize } from "../vectors.ts";

/** One summary for every horizon from 1. An ended episode keeps its last weight. */
export function weightSummaries(table: Table): WeightSummary[] {
  const carry = alignScales(table);
  const rows = table.rows.filter((row) => row.length > 0);
  const learners = learnersIn(table.learners);
  const episodes = table.slots[1].count;
  const ended = new Float64Array(rows.length);
  let endedSquares = 0;
  let endedLargest = 0;
  const expected = expectedMoments(table);
  return table.slots.slice(1).map((slot, time) => {
    const horizon = time + 1;
    const at = horizon * slotWidth;
    let sum = 0;
    let bucketSquares = 0;
    rows.forEach((row, bucket) => {
      ended[bucket] *= carry[horizon];
      const weight = ended[bucket] + (at < row.length ? row[at + stepSum.weight] : 0);
      if (at < row.length) ended[bucket] += row[at + stepSum.ended];
      sum += weight;
      bucketSquares += weight * weight;
    });
    endedSquares *= carry[horizon] ** 2;
    endedLargest *= carry[horizon];
    const ess = effectiveSize(sum, slot.squares + endedSquares);
    const largest = Math.max(slot.largest, endedLargest);
    endedSquares += slot.endedSquares;
    endedLargest = Math.max(endedLargest, slot.endedLargest);
    // Learners who share a bucket by chance add this much, on average, to the squares.
    const shared = rows.length < learners ? (sum ** 2 - bucketSquares) / (bucketCount - 1) : 0;
    const clustered = effectiveSize(sum, Math.max(bucketSquares - shared, sum ** 2 / learners));
    return {
      horizon,
      ess,
      learnerEss: learners === episodes ? ess : Math.min(ess, clustered),
      meanWeight: finite((sum * 2 ** slot.exponent) / episodes),
      maxWeight: finite(largest * 2 ** slot.exponent),
      expectedEss: expected[time].ess,
      stepEss: effectiveSize(slot.ratios, slot.ratioSquares),
      maxRatio: slot.largestRatio,
    };
  });
}

export function weightTail({ weightBins, episodes }: Profile): Diagnostics["weightTail"] {
  /** The least weight among the largest `share` of the episodes, and their total weight. */
  function top(share: number): { least: number; total: number } {
    let left = Math.max(1, share * episodes);
    let total = 0;
    for (let bin = weightBins.length - 1; bin >= 0; bin--) {
      total += Math.min(left, weightBins[bin]) * binWeight(bin);
      left -= weightBins[bin];
      if (left <= 0) return { least: binWeight(bin), total };
    }
    return { least: 0, total };
  }
  const topShare = finite(top(0.01).total / top(1).total) ?? 0;
  return { median: top(0.5).least, p90: top(0.1).least, p99: top(0.01).least, topShare };
}

/**
 * If the propensities are right, 1[A = a]ρ − π(a|s) has mean zero whatever came before, so steps
 * count as independent. The variance is bounded from above, which errs toward passing.
 */
export function propensityCheck(
  { targetMass, taken, ratios, ratioSquares, steps }: Profile,
  actions: readonly string[],
): Diagnostics["propensityCheck"] {
  const checks = actions.map((action, index) => {
    const variance = Math.max(ratioSquares[index], targetMass[index] ** 2 / taken[index]);
    return {
      action,
      targetShare: targetMass[index] / steps,
      weightedShare: ratios[index] / steps,
      z: finite((ratios[index] - targetMass[index]) / Math.sqrt(variance)) ?? 0,
    };
  });
  return checks.reduce((worst, check) => (Math.abs(check.z) > Math.abs(worst.z) ? check : worst));
}
