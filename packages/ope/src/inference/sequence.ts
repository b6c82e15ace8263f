import { checkNumber } from "@lp/core";
import { type LogInput, toLog } from "../log/input.ts";
import { logWeightsOf, returnsOf, stepsOf } from "../log/steps.ts";
import { checkOptionNames, type ReturnOptions, type Settings, settingsOf } from "../options.ts";
import { vector } from "../vectors.ts";
import { checkWithin } from "./bounds.ts";
import { sumByLearner } from "./learner-terms.ts";

export interface SequenceOptions extends ReturnOptions {
  /** The least and the most that an episode's discounted return can be, known in advance. */
  returnBounds: readonly [number, number];
  /** @defaultValue 0.95 */
  confidence?: number;
}

/** The ends of a confidence interval. */
export interface Interval {
  lower: number;
  upper: number;
}

/** Of observations x ≥ 0: their number, their sum, and Σ(x − x̂)² against a running forecast. */
interface Stream {
  count: number;
  total: number;
  variation: number;
}

/**
 * Intervals that hold at every look at once, so that one may look each day and stop at will
 * (Waudby-Smith et al., 2024, "Anytime-valid off-policy inference for contextual bandits").
 * It weights whole episodes, and needs no bound on the weights.
 *
 * A learner's episodes in one batch are one observation, their mean. If learners return in later
 * batches, the intervals are for the average over the observations so far.
 */
export class ConfidenceSequence {
  private readonly settings: Settings;
  private readonly bounds: readonly [number, number];
  /** The return from its least, and from its most; then the improvement likewise. */
  private readonly streams: Stream[] = [0, 1, 2, 3].map(() => ({
    count: 0,
    total: 0,
    variation: 0,
  }));

  constructor(options: SequenceOptions) {
    checkOptionNames(options, ["returnBounds"]);
    this.settings = settingsOf(options);
    this.bounds = options.returnBounds;
    checkNumber("returnBounds[1]", this.bounds?.[1], {
      above: checkNumber("returnBounds[0]", this.bounds?.[0]),
    });
  }

  /** Adds episodes, with logged propensities, that came after all those added so far. */
  add(input: LogInput): this {
    const log = toLog(input);
    if (log.action.length === 0) return this;
    const steps = stepsOf(log, this.settings);
    const returns = returnsOf(steps);
    checkWithin("a return", returns, this.bounds);
    const [least, most] = this.bounds;
    const logWeights = logWeightsOf(steps);
    this.streams.forEach((stream, index) => {
      const terms = vector(returns.length, (episode) => {
        const height = (returns[episode] - least) / (most - least);
        const share = index % 2 === 0 ? height : 1 - height;
        const weighted = Math.exp(logWeights[episode]) * share;
        return index < 2 ? weighted : (weighted + 1 - share) / 2;
      });
      const { sums, counts } = sumByLearner(log, terms);
      sums.forEach((total, learner) => {
        const forecast = Math.min(1, (0.5 + stream.total) / ++stream.count);
        stream.variation += (total / counts[learner] - forecast) ** 2;
        stream.total += total / counts[learner];
      });
    });
    return this;
  }

  /** The target policy's mean return, and that minus the logging policy's. */
  intervals(): { value: Interval; improvement: Interval } {
    const [least, most] = this.bounds;
    const range = most - least;
    const [above, below, gain, loss] = this.streams.map((stream) =>
      lowerBound(stream, this.settings.confidence),
    );
    return {
      value: { lower: least + range * above, upper: most - range * below },
      improvement: { lower: range * (2 * gain - 1), upper: range * (1 - 2 * loss) },
    };
  }
}

/**
 * The mean μ in [0, 1] below which a mixture of empirical Bernstein supermartingales passes 2/α.
 * With S = Σx − nμ and V the variation, the mixture is Σₖ (S + V + 1)ᵏ / (V + 1)…(V + 1 + k) over
 * e − 1: the series of an incomplete gamma function, whose other factors cancel.
 */
function lowerBound({ count, total, variation }: Stream, confidence: number): number {
  const threshold = (2 * (Math.E - 1)) / (1 - confidence);
  function rejects(mean: number): boolean {
    const excess = total - count * mean;
    let series = 0;
    let term = 1 / (variation + 1);
    for (let order = 1; term > 1e-17 * series && series < threshold && order < 1e7; order++) {
      series += term;
      term *= (excess + variation + 1) / (variation + 1 + order);
    }
    return series >= threshold;
  }
  let [rejected, allowed] = [0, Math.min(1, total / count) || 0];
  for (let round = 0; round < 52; round++) {
    const middle = (rejected + allowed) / 2;
    if (rejects(middle)) rejected = middle;
    else allowed = middle;
  }
  return rejected;
}
