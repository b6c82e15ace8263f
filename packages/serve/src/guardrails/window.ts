import { sum } from "@lp/core";

/** A mean over decisions. */
export interface Moments {
  count: number;
  mean: number;
  variance: number;
  /** The mean's standard error, clustered by learner. */
  error: number;
}

interface Sums {
  squares: number;
  byLearner: Map<string, { count: number; sum: number }>;
}

/** Named series of numbers, each from a learner. */
export class Tally {
  private readonly series = new Map<string, Sums>();

  /** A missing value is passed over. */
  add(name: string, learner: string, value: number | undefined): void {
    if (value === undefined || !Number.isFinite(value)) return;
    const sums = this.series.get(name) ?? { squares: 0, byLearner: new Map() };
    const own = sums.byLearner.get(learner) ?? { count: 0, sum: 0 };
    this.series.set(name, sums);
    sums.byLearner.set(learner, own);
    sums.squares += value * value;
    own.count++;
    own.sum += value;
  }

  /** The series that at least `fewestLearners` learners added to. */
  moments(fewestLearners: number): Map<string, Moments> {
    const result = new Map<string, Moments>();
    for (const [name, { squares, byLearner }] of this.series) {
      if (byLearner.size < fewestLearners) continue;
      const learners = [...byLearner.values()];
      const count = sum(learners.map((own) => own.count));
      const mean = sum(learners.map((own) => own.sum)) / count;
      const spread = sum(learners.map((own) => (own.sum - mean * own.count) ** 2));
      const error = Math.sqrt((spread * learners.length) / (learners.length - 1)) / count;
      result.set(name, { count, mean, variance: Math.max(0, squares / count - mean ** 2), error });
    }
    return result;
  }
}

/** Pools two stretches. The same learners may be in both, so the error does not shrink. */
export function pool(first: Moments | undefined, second: Moments): Moments {
  if (!first) return second;
  const count = first.count + second.count;
  const mean = (first.count * first.mean + second.count * second.mean) / count;
  const weighted = (value: (part: Moments) => number): number =>
    (first.count * value(first) + second.count * value(second)) / count;
  return {
    count,
    mean,
    variance: weighted((part) => part.variance + (part.mean - mean) ** 2),
    error: weighted((part) => part.error),
  };
}
