import { checkNumber, dot, OptionError, sum } from "@lp/core";
import { type EvaluateOptions, prepare } from "../evaluate.ts";
import type { LogInput } from "../log/input.ts";
import { discountedSums, logWeightsOf, returnsOf, type Steps, stepsOf } from "../log/steps.ts";
import { checkChoice } from "../options.ts";
import type { Estimate } from "../result.ts";
import { vector } from "../vectors.ts";
import { finite } from "./interval.ts";
import { clusteredMean, sumByLearner } from "./learner-terms.ts";
import { preciseCriticalValue } from "./student.ts";

const estimators = ["ips", "dr", "dm", "trajectoryIps"] as const;
const methods = ["t", "normal", "hoeffding", "bernstein"] as const;

/** An estimator that is a plain mean over episodes. */
export type MeanEstimator = (typeof estimators)[number];

type Bounds = readonly [number, number];

/** Which estimator to bound, by which method, and what is known of the data in advance. */
export interface BoundOptions
  extends Pick<EvaluateOptions, "gamma" | "horizon" | "confidence" | "policy" | "q"> {
  estimator: MeanEstimator;
  method: (typeof methods)[number];
  /** The least and the most that one reward can be, known in advance. */
  rewardBounds?: Bounds;
  /** The most that π(a|s) / μ(a|s) can be, known in advance. */
  maxRatio?: number;
  /** In place of those two: the least and the most that one episode's term can be. */
  termBounds?: Bounds;
}

const ownOptions: readonly (keyof BoundOptions)[] = [
  "estimator",
  "method",
  "rewardBounds",
  "maxRatio",
  "termBounds",
];

/** `[episodes]`: the terms whose mean is the estimate. */
export function episodeTerms(
  input: LogInput,
  options: Pick<BoundOptions, "estimator" | "gamma" | "horizon" | "policy" | "q">,
): Float64Array {
  const { log, settings } = prepare(input, options, ownOptions);
  return termsOf(stepsOf(log, settings), options.estimator);
}

function termsOf(steps: Steps, estimator: MeanEstimator): Float64Array {
  checkChoice("estimator", estimator, estimators);
  const { log, ratio, value, residual } = steps;
  if (estimator === "trajectoryIps") {
    const logWeights = logWeightsOf(steps);
    return returnsOf(steps).map((total, episode) => total * Math.exp(logWeights[episode]));
  }
  let logWeight = 0;
  return discountedSums(steps, (row, time) => {
    logWeight = (time === 0 ? 0 : logWeight) + Math.log(ratio[row]);
    if (estimator === "ips") return Math.exp(logWeight) * log.reward[row];
    return (
      (time === 0 ? value[row] : 0) + (estimator === "dr" ? Math.exp(logWeight) * residual[row] : 0)
    );
  });
}

/**
 * A two-sided interval in closed form, over n learners. With one episode each, terms in a range of
 * width b and with variance s², its half-width is:
 *
 * - `t`: t(1 − α/2; n − 1) s / √n, and `normal` the same with z(1 − α/2);
 * - `hoeffding`: b √(ln(2/α) / 2n);
 * - `bernstein`: √(2s² ln(4/α) / n) + 7b ln(4/α) / 3(n − 1) (Maurer and Pontil, 2009).
 *
 * The last two hold at any sample size, if the bounds were known before the log was seen.
 */
export function closedFormInterval(input: LogInput, options: BoundOptions): Estimate {
  const method = checkChoice("method", options.method, methods);
  const { log, settings } = prepare(input, options, ownOptions);
  const steps = stepsOf(log, settings);
  const terms = termsOf(steps, options.estimator);
  const { mean, error, learners } = clusteredMean(log, terms);
  const alpha = 1 - settings.confidence;
  const degrees = method === "normal" ? Infinity : Math.max(1, learners - 1);
  let margin = error * preciseCriticalValue(settings.confidence, degrees);
  if (method === "hoeffding" || method === "bernstein") {
    const [least, most] = options.termBounds ?? termBounds(steps, options);
    checkWithin("an episode's term", terms, [least, most]);
    const { sums, counts } = sumByLearner(log, terms);
    const reach = (most - least) / terms.length; // Of one episode's part in the mean.
    const deviations = sums.map((total) => total / terms.length - mean / learners);
    const variance = (dot(deviations, deviations) * learners) / (learners - 1);
    const busiest = counts.reduce((largest, count) => Math.max(largest, count));
    const logTerm = Math.log(4 / alpha);
    margin =
      method === "hoeffding"
        ? reach * Math.sqrt((dot(counts, counts) * Math.log(2 / alpha)) / 2)
        : Math.sqrt(2 * variance * logTerm) +
          (7 * reach * busiest * learners * logTerm) / (3 * (learners - 1));
  }
  return { value: finite(mean), lower: finite(mean - margin), upper: finite(mean + margin) };
}

/** `q` is taken to lie within the bounds of the return. An ended episode earns rewards of 0. */
function termBounds(steps: Steps, { estimator, rewardBounds, maxRatio }: BoundOptions): Bounds {
  if (!rewardBounds || maxRatio === undefined) {
    throw new OptionError(
      "Hoeffding and Bernstein bounds need rewardBounds and maxRatio, or termBounds.",
    );
  }
  const { gamma, horizon } = steps;
  checkWithin("a reward", steps.log.reward, rewardBounds);
  checkWithin("a ratio", steps.ratio, [0, checkNumber("maxRatio", maxRatio, { min: 1 })]);
  const [low, high] = [Math.min(0, rewardBounds[0]), Math.max(0, rewardBounds[1])];
  const span = sum(vector(horizon, (time) => gamma ** time));
  const weightedSpan = sum(vector(horizon, (time) => gamma ** time * maxRatio ** (time + 1)));
  const end = (near: number, far: number): number =>
    ({
      ips: near * weightedSpan,
      trajectoryIps: near * span * maxRatio ** horizon,
      dm: near * span,
      dr: near * span + (near - far) * span * weightedSpan + near * gamma ** horizon * weightedSpan,
    })[estimator];
  return [end(low, high), end(high, low)];
}

/** Refuses data that contradict declared bounds, beyond rounding. */
export function checkWithin(what: string, values: Float64Array, [least, most]: Bounds): void {
  checkNumber(`the most for ${what}`, most, { above: checkNumber(`the least for ${what}`, least) });
  const slack = 1e-7 * (most - least);
  const stray = values.find((value) => !(value >= least - slack && value <= most + slack));
  if (stray === undefined) return;
  throw new OptionError(
    `The log has ${what} of ${stray}, outside the declared ${least} to ${most}. Declare bounds that always hold.`,
  );
}
