/// <reference path="./mathfn.d.ts" />
import mathfn from "mathfn";

/** The two-sided critical value of Student's t, to about seven digits. */
export function criticalValue(confidence: number, degrees: number): number {
  const share = mathfn.invIncBeta(1 - confidence, degrees / 2, 0.5);
  return Math.sqrt((degrees * (1 - share)) / share);
}

/** Degrees of freedom at which Student's t is as good as the normal distribution for a verdict. */
export const manyDegrees = 1e6;

/**
 * The same to about eleven digits, by Newton's method on the density's integral (Simpson's rule).
 * With infinite `degrees`, it is the normal distribution's.
 */
export function preciseCriticalValue(confidence: number, degrees: number): number {
  const normal = degrees === Infinity;
  const peak = normal
    ? (2 * Math.PI) ** -0.5
    : Math.exp(-mathfn.logBeta(degrees / 2, 0.5)) / Math.sqrt(degrees);
  const density = (x: number): number =>
    peak * Math.exp(normal ? -(x ** 2) / 2 : (-(degrees + 1) / 2) * Math.log1p(x ** 2 / degrees));
  const guess = criticalValue(confidence, Math.min(degrees, manyDegrees));
  const panels = 2 * Math.min(1e6, Math.ceil(200 * guess));
  let area = density(0) + density(guess);
  for (let point = 1; point < panels; point++)
    area += (point % 2 === 1 ? 4 : 2) * density((guess * point) / panels);
  return guess + (confidence / 2 - (area * guess) / (3 * panels)) / density(guess);
}
