import { checkNumber, dot, LpError, sum } from "@lp/core";
import { type EvaluateOptions, prepare } from "../evaluate.ts";
import type { LogInput } from "../log/input.ts";
import { logWeightsOf, returnsOf, stepsOf } from "../log/steps.ts";
import { range, vector } from "../vectors.ts";

/** The distribution of an episode's discounted return. */
export interface ReturnDistribution {
  mean: number;
  variance: number;
  /** How many unweighted episodes it is worth. Trust no tail that holds only a few of them. */
  ess: number;
  /** The probability of a return of `value` or less. */
  cdf(value: number): number;
  /** The least return whose `cdf` reaches `level`. */
  quantile(level: number): number;
  /** The mean of the worst `level` of returns: the conditional value at risk. */
  cvar(level: number): number;
}

/** Weights each episode by its self-normalized product of ratios (Chandak et al., 2021). */
export function returnDistributions(
  input: LogInput,
  options: Pick<EvaluateOptions, "gamma" | "horizon" | "policy" | "seed"> = {},
): { target: ReturnDistribution; logging: ReturnDistribution } {
  const { log, settings } = prepare(input, options);
  const steps = stepsOf(log, settings);
  const returns = returnsOf(steps);
  const logWeights = logWeightsOf(steps);
  const largest = logWeights.reduce((most, value) => Math.max(most, value));
  if (largest === -Infinity) {
    throw new LpError(
      "No overlap: the target policy could have produced no logged episode. Use a shorter horizon, or a policy closer to the logging one.",
    );
  }
  const order = range(returns.length).sort((a, b) => returns[a] - returns[b]);
  const sorted = vector(order.length, (rank) => returns[order[rank]]);
  return {
    target: distributionOf(
      sorted,
      vector(order.length, (rank) => Math.exp(logWeights[order[rank]] - largest)),
    ),
    logging: distributionOf(
      sorted,
      vector(order.length, () => 1),
    ),
  };
}

function distributionOf(sorted: Float64Array, weights: Float64Array): ReturnDistribution {
  const total = sum(weights);
  const mean = dot(weights, sorted) / total;
  let running = 0;
  const cumulative = weights.map((weight) => {
    running += weight;
    return running / total;
  });
  const rankAt = (level: number): number => {
    checkNumber("level", level, { above: 0, max: 1 });
    return cumulative.findIndex((share) => share >= level);
  };
  return {
    mean,
    variance:
      dot(
        weights,
        sorted.map((value) => (value - mean) ** 2),
      ) / total,
    ess: total ** 2 / dot(weights, weights),
    cdf: (limit) => cumulative[sorted.findLastIndex((value) => value <= limit)] ?? 0,
    quantile: (level) => sorted[rankAt(level)],
    cvar(level) {
      const rank = rankAt(level);
      const whole = dot(weights.subarray(0, rank), sorted) / total;
      return (whole + (level - (cumulative[rank - 1] ?? 0)) * sorted[rank]) / level;
    },
  };
}
