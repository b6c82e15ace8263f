import { intervalOf } from "../inference/interval.ts";
import {
  type Replicates,
  type ResampleSettings,
  resample,
  totalOf,
} from "../inference/resample.ts";
import type { Estimates } from "../result.ts";
import { expectedMoments } from "../sums/moments.ts";
import { episodeSum, raiseExponent, slotWidth, stepSum, type Table } from "../sums/table.ts";
import { stepsThatCount, stepsThatVary } from "./spans.ts";

const estimatorNames = [
  "ips",
  "snips",
  "dm",
  "dr",
  "wdr",
  "trajectoryIps",
  "trajectorySnips",
  "trajectoryDr",
] as const;

export type EstimatorName = (typeof estimatorNames)[number];

/** The estimators that rest on products of ratios, under one set of resamples. */
export interface Weighted {
  values: Record<EstimatorName, Replicates>;
  baseline: Replicates;
  /**
   * At each of the horizons asked for: two estimates of the improvement so far, the mean weight, and
   * the whole return with the value model standing in for the later steps.
   */
  partial: Record<"snips" | "wdr" | "meanWeight" | "modelled", Replicates>[];
}

/**
 * For each step, the factor that restates in its scale the weights of episodes that ended earlier.
 * An ended episode is absorbing: its weight stays in every later normalizer.
 */
export function alignScales(table: Table): Float64Array {
  const carry = new Float64Array(table.slots.length);
  let anyEnded = false;
  for (let slot = 2; slot < carry.length; slot++) {
    const previous = table.slots[slot - 1];
    anyEnded ||= previous.endedLargest > 0;
    if (!anyEnded) continue;
    raiseExponent(table, slot, previous.exponent);
    carry[slot] = 2 ** (previous.exponent - table.slots[slot].exponent);
  }
  return carry;
}

/**
 * With Wₜ the product of ratios up to step t, uₜ = Wₜ / ΣWₜ, W and u their last values, G the
 * return and δₜ = rₜ + γVₜ₊₁ − Qₜ, these are means over episodes:
 *
 * - `dm` = V₀; `ips` = Σγᵗ Wₜ rₜ; `dr` = V₀ + Σγᵗ Wₜ δₜ (Jiang and Li, 2016).
 * - `snips` and `wdr` put uₜ in place of Wₜ / n (Thomas and Brunskill, 2016).
 * - `trajectoryIps` = WG; `trajectorySnips` = ΣuG; `trajectoryDr` = V₀ + W(G − Q₀).
 *
 * `horizons` must rise.
 */
export function weightedEstimates(
  table: Table,
  gamma: number,
  horizons: readonly number[],
  settings: ResampleSettings,
): Weighted {
  const carry = alignScales(table);
  const scale = Float64Array.from(table.slots, ({ exponent }) => 2 ** exponent);
  const fixed = estimatorNames.length + 1;

  function statistics(sums: Float64Array, out: Float64Array): void {
    const count = sums[episodeSum.count];
    const dm = sums[episodeSum.value] / count;
    let ips = 0;
    let snips = 0;
    let dr = dm;
    let wdr = dm;
    let logged = 0;
    let ended = 0;
    let discount = 1;
    let next = 0;
    for (let slot = 1, at = slotWidth; at < sums.length; slot++, at += slotWidth) {
      ended *= carry[slot];
      const mass = sums[at + stepSum.weight] + ended;
      const plain = (discount * scale[slot]) / count;
      const normalized = discount / mass;
      ips += plain * sums[at + stepSum.reward];
      dr += plain * sums[at + stepSum.residual];
      snips += normalized * sums[at + stepSum.reward];
      wdr += normalized * sums[at + stepSum.residual];
      logged += (discount * sums[at + stepSum.logged]) / count;
      // A total that stops short also stands for the horizons past its end.
      while (
        next < horizons.length &&
        (slot === horizons[next] || at + slotWidth === sums.length)
      ) {
        const place = fixed + 4 * next++;
        out[place] = snips - logged;
        out[place + 1] = wdr - normalized * sums[at + stepSum.next] - logged;
        out[place + 2] = (mass * scale[slot]) / count;
        out[place + 3] = wdr;
      }
      ended += sums[at + stepSum.ended];
      discount *= gamma;
    }
    out[0] = ips;
    out[1] = snips;
    out[2] = dm;
    out[3] = dr;
    out[4] = wdr;
    out[5] = (scale[0] * sums[episodeSum.reward]) / count;
    out[6] = sums[episodeSum.reward] / sums[episodeSum.weight];
    out[7] = dm + (scale[0] * sums[episodeSum.residual]) / count;
    out[8] = sums[episodeSum.logged] / count;
  }

  const rows = table.rows.filter((row) => row.length > 0);
  const exact = new Float64Array(fixed + 4 * horizons.length);
  statistics(totalOf(rows), exact);
  const width = (1 + stepsThatVary(table, gamma)) * slotWidth;
  const results = resample(
    rows.map((row) => row.subarray(0, width)),
    exact.length,
    statistics,
    settings,
  ).map((replicates, index) => ({ ...replicates, value: exact[index] }));
  const expected = expectedMoments(table);
  const counted = stepsThatCount(table, gamma);
  const skewed = (replicates: Replicates, horizon = counted): Replicates => ({
    ...replicates,
    weightSkew: expected[Math.min(horizon, counted) - 1].skew,
  });
  return {
    values: byEstimator((name, index) => (name === "dm" ? results[index] : skewed(results[index]))),
    baseline: results[fixed - 1],
    partial: horizons.map((horizon, index) => {
      const [snips, wdr, meanWeight, modelled] = results.slice(fixed + 4 * index);
      return { snips: skewed(snips, horizon), wdr: skewed(wdr, horizon), meanWeight, modelled };
    }),
  };
}

export function byEstimator<T>(
  make: (name: EstimatorName, index: number) => T,
): Record<EstimatorName, T> {
  const entries = estimatorNames.map((name, index) => [name, make(name, index)]);
  return Object.fromEntries(entries) as Record<EstimatorName, T>;
}

export function estimatesOf(
  values: Weighted["values"],
  hasValues: boolean,
  confidence: number,
): Estimates {
  const estimates = byEstimator((name) => intervalOf(values[name], confidence));
  return hasValues ? estimates : { ...estimates, dm: { value: null, lower: null, upper: null } };
}
