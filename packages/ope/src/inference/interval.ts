import type { Estimate } from "../result.ts";
import type { Replicates } from "./resample.ts";
import { criticalValue, manyDegrees } from "./student.ts";

/**
 * The smallest interval that holds the percentile bootstrap's interval and the jackknife's t
 * interval, stretched on the side of any skew. The jackknife does not shrink when a few learners carry
 * much of the weight, and its degrees of freedom (Satterthwaite's) fall as the tails grow heavier.
 */
export function intervalOf(replicates: Replicates, confidence: number): Estimate {
  const { value, jackknife, bootstrap, weightSkew = 0 } = replicates;
  if (!Number.isFinite(value)) return { value: null, lower: null, upper: null };
  const { error, degrees, skew, lean } = spreadOf(jackknife);
  const defined = bootstrap.every(Number.isFinite)
    ? bootstrap.slice()
    : bootstrap.filter(Number.isFinite);
  const ends: number[] = [];
  if (Number.isFinite(error)) {
    const margin = error * criticalValue(confidence, degrees);
    const reaches = [skew, lean * weightSkew].map(
      (amount) => error * skewedReach(amount, confidence),
    );
    ends.push(value - margin, value + margin, ...reaches.map((reach) => value + reach));
  }
  // A statistic that rests on one learner is undefined in 37% of resamples, and has no interval.
  if (jackknife.length > 1 && defined.length > 0.75 * bootstrap.length) {
    const outside = Math.floor(((1 - confidence) / 2) * defined.length);
    defined.sort();
    ends.push(value, defined[outside], defined[defined.length - 1 - outside]);
  }
  return { value, lower: finite(Math.min(...ends)), upper: finite(Math.max(...ends)) };
}

/** Hall's transformation is followed up to this skewness, where a 95% reach is 4 errors. */
const mostSkew = 0.465;

/**
 * How many standard errors the interval must reach on the side of the skew. A sample that lacks a
 * rare large term has both too low an estimate and too small an error; Hall's (1992) cubic
 * transformation of the t statistic allows for that.
 */
function skewedReach(skew: number, confidence: number): number {
  const size = Math.min(mostSkew, Math.abs(skew));
  if (!(size > 1e-3)) return 0;
  const root = Math.cbrt(1 - size * (criticalValue(confidence, manyDegrees) + size / 6));
  return (Math.sign(skew) * 3 * (1 - root)) / size;
}

/** The jackknife's standard error, or NaN where there is none. */
export function standardError({ jackknife }: Replicates): number {
  return spreadOf(jackknife).error;
}

/** How many standard errors a statistic lies above `expected`; 0 where that is undefined. */
export function zScoreOf(replicates: Replicates, expected = 0): number {
  return finite((replicates.value - expected) / standardError(replicates)) ?? 0;
}

/** `lean` is how one-sided the largest deviations are, from −1 to 1. */
function spreadOf(jackknife: Float64Array): Record<"error" | "degrees" | "skew" | "lean", number> {
  const count = jackknife.length;
  let mean = 0;
  let largest = 0;
  for (let index = 0; index < count; index++) mean += (jackknife[index] - jackknife[0]) / count;
  mean += jackknife[0];
  for (let index = 0; index < count; index++) {
    largest = Math.max(largest, Math.abs(jackknife[index] - mean));
  }
  if (count < 2 || largest === 0)
    return { error: count < 2 ? Number.NaN : 0, degrees: 1, skew: 0, lean: 0 };
  let squares = 0;
  let cubes = 0;
  let sizes = 0;
  let fourths = 0;
  for (let index = 0; index < count; index++) {
    const deviation = (jackknife[index] - mean) / largest; // Scaled, so that powers stay finite.
    squares += deviation * deviation;
    cubes += deviation * deviation * deviation;
    sizes += Math.abs(deviation * deviation * deviation);
    fourths += deviation * deviation * deviation * deviation;
  }
  return {
    error: largest * Math.sqrt((squares * (count - 1)) / count),
    skew: -cubes / squares ** 1.5, // Leaving out a large term lowers the statistic.
    lean: -cubes / sizes,
    degrees: Math.min(count - 1, 2 / Math.max(0, fourths / squares ** 2 - 1 / count)),
  };
}

/** Infinite where the interval is undefined, so that any other is narrower. */
export function widthOf({ lower, upper }: Estimate): number {
  return lower === null || upper === null ? Infinity : upper - lower;
}

export function finite(value: number): number | null {
  return Number.isFinite(value) ? value + 0 : null; // Adding 0 turns −0, which JSON loses, into 0.
}
