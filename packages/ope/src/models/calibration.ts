import type { Matrix } from "@lp/core";

/** How well probabilities match what was done. */
export interface Calibration {
  decisions: number;
  /** The mean of −ln μ(a|s) over the logged actions. */
  logLoss: number;
  /** The mean gap between predicted and observed frequency, weighted by predicted probability. */
  error: number;
  /** The reliability curve, over every available action of every decision. */
  reliability: { predicted: number; observed: number; count: number }[];
}

/** Finer near 0, where an error matters most to a ratio. */
const binEdges = [0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];

export function logLoss(probabilities: Matrix, action: Int32Array): number {
  const width = probabilities.length / action.length;
  let sum = 0;
  for (let row = 0; row < action.length; row++)
    sum -= Math.log(probabilities[row * width + action[row]]);
  return sum / action.length;
}

/** Compares `[rows, actions]` probabilities with the `[rows]` actions that were taken. */
export function calibrationOf(probabilities: Matrix, action: Int32Array): Calibration {
  const width = probabilities.length / action.length;
  const bins = [0, ...binEdges].map(() => ({ predicted: 0, observed: 0, count: 0 }));
  for (let row = 0, at = 0; row < action.length; row++) {
    for (let choice = 0; choice < width; choice++, at++) {
      if (probabilities[at] === 0) continue;
      let bin = 0;
      while (bin < binEdges.length && probabilities[at] >= binEdges[bin]) bin++;
      bins[bin].predicted += probabilities[at];
      if (choice === action[row]) bins[bin].observed++;
      bins[bin].count++;
    }
  }
  const reliability = bins
    .filter(({ count }) => count > 0)
    .map(({ predicted, observed, count }) => ({
      predicted: predicted / count,
      observed: observed / count,
      count,
    }));
  const gaps = reliability.reduce(
    (sum, { predicted, observed, count }) =>
      sum + count * predicted * Math.abs(predicted - observed),
    0,
  );
  return {
    decisions: action.length,
    logLoss: logLoss(probabilities, action),
    error: gaps / action.length,
    reliability,
  };
}
