import { sum } from "@lp/core";

/** Answers whose predictions fell in one range. */
export interface CalibrationBin {
  answers: number;
  predicted: number;
  observed: number;
}

/** How well predictions match outcomes. */
export interface PredictionQuality {
  answers: number;
  /**
   * The chance that a right answer was given a higher probability than a wrong one, where a score
   * of 0.5 or more is right. `null` if all answers were right, or all wrong.
   */
  auc: number | null;
  accuracy: number;
  logLoss: number;
  brier: number;
  /** The mean gap between predicted and observed, over the bins of `calibration`. */
  calibrationError: number;
  /** Ten bins of equal width, less the empty ones. */
  calibration: CalibrationBin[];
}

const binCount = 10;

/** Keeps the loss of a confident mistake finite. */
function shortOfCertain(probability: number): number {
  return Math.min(1 - 1e-7, Math.max(1e-7, probability));
}

/** The cross-entropy of one prediction. */
export function logLossOf(probability: number, outcome: number): number {
  const chance = shortOfCertain(probability);
  return -outcome * Math.log(chance) - (1 - outcome) * Math.log(1 - chance);
}

/** Scores probabilities against outcomes from 0 to 1, of which there must be at least one. */
export function predictionQuality(
  predicted: ArrayLike<number>,
  outcomes: ArrayLike<number>,
): PredictionQuality {
  const answers = predicted.length;
  const bins = Array.from({ length: binCount }, () => ({ answers: 0, predicted: 0, observed: 0 }));
  let [agreed, logLoss, brier] = [0, 0, 0];
  for (let at = 0; at < answers; at++) {
    const [chance, outcome] = [shortOfCertain(predicted[at]), outcomes[at]];
    agreed += Number(chance >= 0.5 === outcome >= 0.5);
    logLoss += logLossOf(chance, outcome);
    brier += (chance - outcome) ** 2;
    const bin = bins[Math.floor(chance * binCount)];
    bin.answers++;
    bin.predicted += (chance - bin.predicted) / bin.answers;
    bin.observed += (outcome - bin.observed) / bin.answers;
  }
  const gaps = bins.map((bin) => bin.answers * Math.abs(bin.predicted - bin.observed));
  return {
    answers,
    auc: areaUnderCurve(predicted, outcomes),
    accuracy: agreed / answers,
    logLoss: logLoss / answers,
    brier: brier / answers,
    calibrationError: sum(gaps) / answers,
    calibration: bins.filter((bin) => bin.answers > 0),
  };
}

/** The Mann–Whitney statistic, with ties counted as half. */
function areaUnderCurve(predicted: ArrayLike<number>, outcomes: ArrayLike<number>): number | null {
  const all = Float64Array.from(predicted);
  const right = all.filter((_, at) => outcomes[at] >= 0.5).sort();
  const wrong = all.filter((_, at) => outcomes[at] < 0.5).sort();
  if (right.length === 0 || wrong.length === 0) return null;
  let [below, notAbove, wins] = [0, 0, 0];
  for (const chance of right) {
    while (below < wrong.length && wrong[below] < chance) below++;
    while (notAbove < wrong.length && wrong[notAbove] <= chance) notAbove++;
    wins += (below + notAbove) / 2;
  }
  return wins / (right.length * wrong.length);
}
