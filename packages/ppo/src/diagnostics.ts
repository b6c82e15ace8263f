import { mean } from "@lp/core";

/** How an update went, measured after it over the whole batch. */
export interface Diagnostics {
  /** The mean KL(before ‖ after), exact over each step's candidates. */
  kl: number;
  /** The share of steps whose probability ratio left 1 ± ε. */
  clipFraction: number;
  /** The mean entropy of the policy, in nats. */
  entropy: number;
  /** 1 − Var(return − value) / Var(return), before the update; 0 where returns do not vary. */
  explainedVariance: number;
  /** The passes that were made: fewer than asked for where KL stopped them. */
  epochs: number;
}

/** Both arguments are `[rows, actions]`. */
export function meanKl(before: Float64Array, after: Float64Array, rows: number): number {
  let total = 0;
  for (let at = 0; at < before.length; at++) {
    if (before[at] > 0) total += before[at] * Math.log(before[at] / Math.max(after[at], 1e-300));
  }
  return total / rows;
}

export function meanEntropy(probabilities: Float64Array, rows: number): number {
  let total = 0;
  for (const probability of probabilities) {
    if (probability > 0) total -= probability * Math.log(probability);
  }
  return total / rows;
}

export function moments(values: Float64Array): { mean: number; variance: number } {
  const centre = mean(values);
  let squares = 0;
  for (const value of values) squares += (value - centre) ** 2;
  return { mean: centre, variance: squares / values.length };
}
