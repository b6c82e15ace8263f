import { sum } from "@lp/core";
import { discountedSums, type Steps } from "../log/steps.ts";
import { checkPropensities } from "../log/validate.ts";
import type { Evaluation, Sensitivity } from "../result.ts";
import { range, vector } from "../vectors.ts";
import { finite } from "./interval.ts";
import { clusteredMean } from "./learner-terms.ts";
import { criticalValue } from "./student.ts";

export const defaultStrengths = [1.1, 1.5, 2];
const strongest = 100;
export const strengthRule = { min: 1, max: strongest };

/** One step's decisions. Episodes go longest first, so those still running are always a prefix. */
interface Slice {
  outcome: Float64Array;
  propensity: Float64Array;
  weight: Float64Array;
}

/** The least and the most that weights can be: `[episodes]`, and in all for the ended episodes. */
interface Box {
  low: Float64Array;
  high: Float64Array;
  endedLow: number;
  endedHigh: number;
}

/**
 * Bounds under the marginal sensitivity model (Tan, 2006; Zhao, Small and Bhattacharya, 2019): a
 * hidden cause may change the odds of each logged action by up to a factor Γ, so that each true
 * ratio is ρλ, with λ between μ + (1 − μ)/Γ and μ + (1 − μ)Γ. At each step the λ are chosen to make
 * the self-normalized mean of the recommended estimator's terms as low, or as high, as it can be.
 *
 * @param stateWeight `[steps]`: marginalized DR's weights, if it is recommended. It assumes that the
 *   state carries all of the past, so then only a step's own λ varies.
 */
export function sensitivityOf(
  steps: Steps,
  { recommended, improvement, confidence }: Evaluation,
  stateWeight?: Float64Array,
): { erasedAt(): number | null; boundsAt(strength: number): Sensitivity["bounds"][number] } {
  const { log, gamma } = steps;
  const { episodeOffsets: offsets } = log;
  const plain = recommended === "snips";
  const lengthOf = (episode: number): number => offsets[episode + 1] - offsets[episode];
  const order = range(offsets.length - 1).sort((a, b) => lengthOf(b) - lengthOf(a));
  const propensity = checkPropensities(log);
  let running = order.length;
  const slices = Array.from({ length: steps.horizon }, (_, time): Slice => {
    while (running > 0 && lengthOf(order[running - 1]) <= time) running--;
    const at = (column: Float64Array): Float64Array =>
      vector(running, (rank) => column[offsets[order[rank]] + time]);
    return {
      outcome: at(plain ? log.reward : steps.residual),
      propensity: at(propensity),
      weight: at(stateWeight ?? steps.ratio),
    };
  });
  const unweighted = discountedSums(
    steps,
    (row, time) => (time === 0 && !plain ? steps.value[row] : 0) - log.reward[row],
  );
  const [value, lower, upper] = [improvement.value, improvement.lower, improvement.upper].map(
    (end) => end ?? Number.NaN,
  );

  /** The far end of the interval: the lower for a `sign` of −1, and the upper for 1. */
  function bound(strength: number, sign: number): number {
    const reported = sign < 0 ? lower : upper;
    if (strength === 1) return reported;
    const box = {
      low: vector(order.length, () => 1),
      high: vector(order.length, () => 1),
      endedLow: 0,
      endedHigh: 0,
    };
    const influence = new Float64Array(order.length);
    let shift = 0;
    slices.forEach((slice, time) => {
      advance(box, slice, slices[time - 1]?.weight.length ?? 0, strength, !stateWeight);
      shift +=
        gamma ** time *
        extremeMean(box, slice.outcome, sign, influence, gamma ** time * order.length);
    });
    const terms = unweighted.slice();
    for (let rank = 0; rank < order.length; rank++) terms[order[rank]] += influence[rank];
    const { error, learners } = clusteredMean(log, terms);
    const margin = error * criticalValue(confidence, Math.max(1, learners - 1));
    return (
      sum(unweighted) / order.length + shift + sign * Math.max(Math.abs(reported - value), margin)
    );
  }

  return {
    erasedAt: () => (lower > 0 ? lastPositive((strength) => bound(strength, -1)) : null),
    boundsAt: (strength) => ({
      strength,
      lower: finite(bound(strength, -1)),
      upper: finite(bound(strength, 1)),
    }),
  };
}

/** Moves the box on a step. Chained weights are rescaled, so that their products stay in range. */
function advance(
  box: Box,
  { propensity, weight }: Slice,
  before: number,
  strength: number,
  chained: boolean,
): void {
  const { low, high } = box;
  const scale = chained ? 1 / (sum(high.subarray(0, before || high.length)) + box.endedHigh) : 1;
  box.endedLow = scale * (box.endedLow + sum(low.subarray(weight.length, before)));
  box.endedHigh = scale * (box.endedHigh + sum(high.subarray(weight.length, before)));
  const weakness = 1 / strength;
  for (let rank = 0; rank < weight.length; rank++) {
    const chance = propensity[rank];
    low[rank] =
      weight[rank] * (chained ? scale * low[rank] : 1) * (chance + (1 - chance) * weakness);
    high[rank] =
      weight[rank] * (chained ? scale * high[rank] : 1) * (chance + (1 - chance) * strength);
  }
}

/**
 * The extreme weighted mean, by Dinkelbach's iteration; an ended episode's outcome is 0. It adds
 * `factor` × each episode's part in the mean's error to `influence`.
 */
function extremeMean(
  box: Box,
  outcome: Float64Array,
  sign: number,
  influence: Float64Array,
  factor: number,
): number {
  const { low, high } = box;
  let mean = 0;
  let mass = 0;
  const weightAt = (rank: number): number =>
    low[rank] + Number(sign * high[rank] * (outcome[rank] - mean) > 0) * (high[rank] - low[rank]);
  for (let round = 0, change = Infinity; round < 50 && change > 1e-3 * Math.abs(mean); round++) {
    let total = 0;
    mass = sign * mean < 0 ? box.endedHigh : box.endedLow;
    for (let rank = 0; rank < outcome.length; rank++) {
      const weight = weightAt(rank);
      mass += weight;
      total += weight * outcome[rank];
    }
    change = Math.abs(total / mass - mean);
    mean = total / mass;
  }
  for (let rank = 0; rank < outcome.length; rank++) {
    influence[rank] += (factor / mass) * weightAt(rank) * (outcome[rank] - mean);
  }
  return mean;
}

/** Where a falling bound reaches 0, to within 3% of ln Γ, by false position on ln Γ. */
function lastPositive(bound: (strength: number) => number): number {
  const limit = Math.log(strongest);
  let safe = { at: 0, height: bound(1) };
  let erased: typeof safe | undefined;
  for (let round = 0, at = 0.1; round < 16; round++) {
    const point = { at, height: bound(Math.exp(at)) };
    const previous = safe;
    if (point.height > 0) safe = point;
    else erased = point;
    if (safe.at === limit || (erased && erased.at - safe.at < 0.03 * safe.at)) break;
    const other = erased ?? previous;
    const root = safe.at + (safe.height * (other.at - safe.at)) / (safe.height - other.height);
    // Aiming a little past the root, on the side that did not move, closes the bracket.
    at = root * (point.height > 0 ? 1.012 : 0.988);
    const ceiling = erased?.at ?? limit;
    if (!(at > safe.at && at < ceiling)) at = erased ? (safe.at + ceiling) / 2 : limit;
  }
  return Math.exp(safe.at);
}
