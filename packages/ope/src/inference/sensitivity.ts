import { checkNumber } from "@lp/core";
import { discountedSums, rowsByStep, type Steps } from "../log/steps.ts";
import { checkPropensities } from "../log/validate.ts";
import type { Evaluation, Sensitivity } from "../result.ts";
import { sum, vector } from "../vectors.ts";
import { finite } from "./interval.ts";
import { clusteredMean } from "./learner-terms.ts";
import { criticalValue } from "./student.ts";

export const defaultStrengths = [1.05, 1.1, 1.25, 1.5, 2, 3];
const strongest = 100;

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
  strengths: readonly number[],
  stateWeight?: Float64Array,
): Sensitivity {
  const { log, gamma, ratio } = steps;
  const propensity = checkPropensities(log);
  const plain = recommended === "snips";
  const outcome = plain ? log.reward : steps.residual;
  const byStep = rowsByStep(log, steps.horizon);
  const [low, high, influence] = [0, 1, 2].map(() => new Float64Array(ratio.length));
  const { value, lower, upper } = improvement;

  /** The far end of the interval: the lower for a `sign` of −1, and the upper for 1. */
  function bound(strength: number, sign: number): number {
    let shift = 0;
    const ended = { low: 0, high: 0 };
    let scale = 1;
    byStep.forEach((rows, time) => {
      if (time > 0) {
        for (const row of byStep[time - 1]) {
          if (!steps.continues[row]) {
            ended.low += low[row];
            ended.high += high[row];
          }
        }
        ended.low /= scale;
        ended.high /= scale;
      }
      let mass = ended.high;
      for (const row of rows) {
        const chance = propensity[row];
        const chained = time > 0 && !stateWeight;
        const own = stateWeight ? stateWeight[row] : ratio[row];
        low[row] = own * (chained ? low[row - 1] / scale : 1) * (chance + (1 - chance) / strength);
        high[row] =
          own * (chained ? high[row - 1] / scale : 1) * (chance + (1 - chance) * strength);
        mass += high[row];
      }
      scale = stateWeight ? 1 : mass; // Keeps products of ratios within range.
      shift += gamma ** time * extremeMean(rows, ended, sign);
    });
    const terms = discountedSums(
      steps,
      (row, time) =>
        influence[row] - log.reward[row] + (time === 0 && !plain ? steps.value[row] : 0),
    );
    const { mean, error, learners } = clusteredMean(log, terms);
    const reported = Math.abs(((sign < 0 ? lower : upper) ?? Number.NaN) - (value ?? Number.NaN));
    const margin =
      strength === 1 ? 0 : error * criticalValue(confidence, Math.max(1, learners - 1));
    return mean + shift + sign * Math.max(reported, margin);
  }

  /** Dinkelbach's iteration. An ended episode has an outcome of 0. */
  function extremeMean(
    rows: Int32Array,
    ended: { low: number; high: number },
    sign: number,
  ): number {
    const weights = vector(rows.length, (index) => high[rows[index]]);
    let mean = 0;
    let mass = 0;
    for (let round = 0; round < 50; round++) {
      let total = 0;
      for (let index = 0; index < rows.length; index++) {
        const row = rows[index];
        weights[index] = sign * high[row] * (outcome[row] - mean) > 0 ? high[row] : low[row];
        total += weights[index] * outcome[row];
      }
      mass = sum(weights) + (sign * mean < 0 ? ended.high : ended.low);
      const settled = Math.abs(total / mass - mean) <= 1e-9 * Math.abs(mean);
      mean = total / mass;
      if (settled || Number.isNaN(mean)) break;
    }
    const episodes = byStep[0].length;
    const drift = sum(
      vector(rows.length, (index) => weights[index] * (outcome[rows[index]] - mean)),
    );
    rows.forEach((row, index) => {
      influence[row] =
        (episodes / mass) * (weights[index] * (outcome[row] - mean) - drift / rows.length);
    });
    return mean;
  }

  let [survived, erased] = [1, strongest];
  const gains = (lower ?? 0) > 0;
  for (let round = 0; gains && round < 12; round++) {
    const middle = Math.sqrt(survived * erased);
    if (bound(middle, -1) > 0) survived = middle;
    else erased = middle;
  }
  return {
    confounder: stateWeight ? "momentary" : "any",
    erasedAt: gains ? survived : null,
    bounds: strengths.map((strength) => ({
      strength: checkNumber("sensitivity", strength, { min: 1, max: strongest }),
      lower: finite(bound(strength, -1)),
      upper: finite(bound(strength, 1)),
    })),
  };
}
