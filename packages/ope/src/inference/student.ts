/// <reference path="./mathfn.d.ts" />
import mathfn from "mathfn";

/** The two-sided critical value of Student's t, to about seven digits. */
export function criticalValue(confidence: number, degrees: number): number {
  const share = mathfn.invIncBeta(1 - confidence, degrees / 2, 0.5);
  return Math.sqrt((degrees * (1 - share)) / share);
}

/**
 * The same to about eleven digits, by one Newton step on θ = atan(t / √ν), whose density is
 * proportional to cos(θ)^(ν − 1) and is integrated by Simpson's rule.
 */
export function preciseCriticalValue(confidence: number, degrees: number): number {
  const panels = 512;
  const density = (angle: number): number => Math.cos(angle) ** (degrees - 1);
  const angle = Math.atan(criticalValue(confidence, degrees) / Math.sqrt(degrees));
  let sum = density(0) + density(angle);
  for (let point = 1; point < panels; point++) {
    sum += (point % 2 === 1 ? 4 : 2) * density((angle * point) / panels);
  }
  const wanted = (confidence * Math.exp(mathfn.logBeta(degrees / 2, 0.5))) / 2;
  const missing = wanted - (sum * angle) / (3 * panels);
  return Math.sqrt(degrees) * Math.tan(angle + missing / density(angle));
}
