import { checkNumber } from "@lp/core";
import { type EvaluateOptions, prepare } from "../evaluate.ts";
import { standardError } from "../inference/interval.ts";
import type { LogInput } from "../log/input.ts";
import { stepsOf } from "../log/steps.ts";
import { checkChoice } from "../options.ts";
import type { Estimates } from "../result.ts";
import { hashLearners } from "../sums/learners.ts";
import { addEpisodes, emptyTable } from "../sums/table.ts";
import { estimatesOf, type Weighted, weightedEstimates } from "./weighted.ts";

/** Each rule's weight given λ, and the λ at which it starts to act on weights of a given size. */
const rules = {
  clip: { weight: (w: number, lambda: number) => Math.min(w, lambda), at: (size: number) => size },
  clipRatio: { weight: (w: number) => w, at: (size: number) => size },
  switch: {
    weight: (w: number, lambda: number) => (w <= lambda ? w : 0),
    at: (size: number) => size,
  },
  shrinkage: {
    weight: (w: number, lambda: number) => lambda / (w + lambda / w),
    at: (size: number) => size ** 2,
  },
  subGaussian: {
    weight: (w: number, lambda: number) => w && 1 / ((1 - lambda) / w + lambda),
    at: (size: number) => 1 / size,
  },
};

/** How large weights are tamed, at the price of some bias. */
export interface TemperOptions
  extends Omit<EvaluateOptions, "marginal" | "sensitivity" | "confounding" | "worthwhile"> {
  /**
   * What replaces the product of ratios w:
   * - `clip`: min(w, λ). `clipRatio` clips each step's ratio instead.
   * - `switch`: w up to λ, and 0 beyond (Wang, Agarwal and Dudík, 2017).
   * - `shrinkage`: λw / (w² + λ) (Su et al., 2020).
   * - `subGaussian`: w / (1 − λ + λw) (Metelli, Russo and Restelli, 2021).
   */
  method: keyof typeof rules;
  /** λ. @defaultValue tuned from the data */
  parameter?: number;
}

/** Sizes of weight to try, from almost no tempering down to the most. */
const sizes = [2 ** 30, 4096, 1024, 256, 128, 64, 32, 16, 8, 4, 2, 1];

/**
 * Every estimator with large weights tempered, which trades variance for bias. The intervals leave
 * that bias out, so no verdict rests on them.
 *
 * λ is tuned by Lepski's rule (Su, Srinath and Krishnamurthy, 2020): the strongest tempering whose
 * `dr`, give or take a standard error, still meets those of all the weaker ones.
 */
export function temperedEstimates(
  input: LogInput,
  options: TemperOptions,
): { parameter: number; estimates: Estimates } {
  const method = checkChoice(
    "method",
    options.method,
    Object.keys(rules) as (keyof typeof rules)[],
  );
  const { log, settings } = prepare(input, options, ["method", "parameter"]);
  const steps = stepsOf(log, settings);
  const hashes = hashLearners(log);

  function valuesAt(parameter: number, resamples: number): Weighted["values"] {
    const table = emptyTable();
    if (method === "clipRatio") {
      addEpisodes(
        table,
        { ...steps, ratio: steps.ratio.map((ratio) => Math.min(ratio, parameter)) },
        hashes,
      );
    } else {
      addEpisodes(table, steps, hashes, undefined, (weight) =>
        rules[method].weight(weight, parameter),
      );
    }
    return weightedEstimates(table, settings.gamma, [], { ...settings, resamples }).values;
  }

  function tune(): number {
    let [lower, upper, chosen] = [-Infinity, Infinity, sizes[0]];
    for (const size of sizes) {
      const { dr } = valuesAt(rules[method].at(size), 0);
      lower = Math.max(lower, dr.value - standardError(dr));
      upper = Math.min(upper, dr.value + standardError(dr));
      if (!(lower <= upper)) break;
      chosen = size;
    }
    return rules[method].at(chosen);
  }

  const parameter = options.parameter ?? tune();
  checkNumber("parameter", parameter, { above: 0, max: method === "subGaussian" ? 1 : Infinity });
  const values = valuesAt(parameter, settings.resamples);
  return { parameter, estimates: estimatesOf(values, log.q !== undefined, settings.confidence) };
}
