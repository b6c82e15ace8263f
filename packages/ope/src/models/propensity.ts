import { checkNumber, LogError } from "@lp/core";
import { type EvaluationLog, type LogInput, toLog } from "../log/input.ts";
import { checkForFitting, rowError } from "../log/validate.ts";
import { range } from "../vectors.ts";
import { type Basis, basisWidth, expand, fitBasis, withoutHinges } from "./basis.ts";
import { type Calibration, calibrationOf, logLoss } from "./calibration.ts";
import { multiply } from "./dense.ts";
import { type FoldOptions, foldsOf, putRows, rowsOf, subsample } from "./folds.ts";
import { fitMultinomial, softmax } from "./multinomial.ts";
import { PropensityModel, type SavedPropensities } from "./propensity-model.ts";
import { cellsOf, countsOf, type States, takeRows, takeStates } from "./states.ts";
import { growTree } from "./tree.ts";

/** How the logging policy's model is fitted. */
export interface PropensityOptions {
  /** @defaultValue 1 */
  seed?: number;
  /** The most decisions to fit on. @defaultValue 720,000 / actions, and at least 20,000 */
  maxSteps?: number;
}

interface Sample extends States {
  action: Int32Array;
}

const mostColumns = 2048;
const mostHinges = 64;
const temperatures = [1, 0.8, 0.9, 0.95, 1.05, 1.1, 1.2, 1.35, 1.5, 2, 3];
const priors = [300, 100, 30, 10, 3, 1];

/**
 * Fits the logging policy μ(a|s) by multinomial logistic regression over the available actions.
 * One learner in six is held out, to decide whether a tree's leaves, hinge features and exact counts
 * for discrete states each help, and to set the softmax's temperature (Guo et al., 2017).
 */
export function fitPropensities(input: LogInput, options: PropensityOptions = {}): PropensityModel {
  const log = toLog(input);
  checkForFitting(log);
  const [{ train, test }] = foldsOf(log, { folds: 6, seed: options.seed }, "calibration");
  return fitOn(log, rowsOf(log, train), rowsOf(log, test), options);
}

/** Estimated propensities, in the shape of a log's own columns. */
export interface CrossFittedPropensities {
  /** `[steps]` */
  propensity: Float64Array;
  /** `[steps, actions]` */
  loggingProbs: Float32Array;
  calibration: Calibration;
}

/** Estimates each decision's propensity with a model that never saw its learner. */
export function crossFitPropensities(
  input: LogInput,
  options: PropensityOptions & FoldOptions = {},
): CrossFittedPropensities {
  const log = toLog(input);
  checkForFitting(log);
  const width = log.actions.length;
  const loggingProbs = new Float32Array(log.action.length * width);
  for (const { train, test } of foldsOf(log, options, "propensities")) {
    const episodeLearner = train.map((episode) => log.episodeLearner[episode]);
    const [inner] = foldsOf(
      { ...log, episodeLearner },
      { folds: 6, seed: options.seed },
      "calibration",
    );
    const rowsIn = (places: Int32Array): Int32Array =>
      rowsOf(
        log,
        places.map((place) => train[place]),
      );
    const model = fitOn(log, rowsIn(inner.train), rowsIn(inner.test), options);
    const rows = rowsOf(log, test);
    putRows(loggingProbs, width, rows, model.predict(sampleOf(log, rows)));
  }
  return {
    propensity: new Float64Array(log.action.length).map(
      (_, row) => loggingProbs[row * width + log.action[row]],
    ),
    loggingProbs,
    calibration: calibrationOf(loggingProbs, log.action),
  };
}

function sampleOf(log: EvaluationLog, rows: Int32Array): Sample {
  const width = log.actions.length;
  const masked = log.mask && rows.find((row) => log.mask?.[row * width + log.action[row]] === 0);
  if (masked !== undefined) {
    throw rowError(
      log,
      masked,
      "mask",
      "the logged action is masked",
      "Mark every action that was taken as available",
    );
  }
  return {
    ...takeStates(log, rows),
    mask: log.mask && takeRows(log.mask, width, rows),
    action: takeRows(log.action, 1, rows),
  };
}

function fitOn(
  log: EvaluationLog,
  trainRows: Int32Array,
  heldOutRows: Int32Array,
  { seed = 1, maxSteps = Math.max(20_000, 720_000 / log.actions.length) }: PropensityOptions,
): PropensityModel {
  checkNumber("maxSteps", maxSteps, { min: 1 });
  if (log.stateSize > mostColumns) {
    const problem = `propensities can be estimated from ${mostColumns} state columns, not ${log.stateSize}`;
    throw new LogError(
      { file: log.file },
      problem,
      "Log the propensities, or keep only the columns that the platform chose by",
    );
  }
  const actionCount = log.actions.length;
  const train = sampleOf(log, subsample(trainRows, maxSteps, seed));
  const heldOut = sampleOf(log, subsample(heldOutRows, maxSteps / 2, seed));
  const saved = fitRegression(train, heldOut, actionCount, seed);
  const cells = cellsOf({ ...train, mask: undefined });
  const candidates = [saved];
  if (cells.index) {
    const table = {
      keys: [...cells.index.keys()],
      counts: [...countsOf(cells, train.action, actionCount)],
    };
    candidates.push(...priors.map((prior) => ({ ...saved, table: { ...table, prior } })));
  }
  const { chosen, probabilities } = lowestLoss(candidates, heldOut, (candidate) =>
    new PropensityModel(candidate).predict(heldOut),
  );
  return new PropensityModel({
    ...chosen,
    calibration: calibrationOf(probabilities, heldOut.action),
  });
}

function fitRegression(
  train: Sample,
  heldOut: Sample,
  actionCount: number,
  seed: number,
): SavedPropensities {
  const cells = cellsOf(train);
  const counts = countsOf(cells, train.action, actionCount);
  const mask = train.mask && takeRows(train.mask, actionCount, cells.examples);
  const hinges = Math.min(mostHinges, train.rows / (50 * actionCount));
  // Every column counts here: one that is left out would be a hidden confounder.
  const full = fitBasis(train, 1 + train.stateSize + hinges, seed, Infinity);
  const tree = growTree(train, train.action, actionCount);

  type Fit = { basis: Basis; weights: Float64Array; logits: Float64Array };
  function fit(basis: Basis, simpler?: Fit): Fit {
    const width = basisWidth(basis);
    const start = new Float64Array(actionCount * width);
    const known = simpler ? basisWidth(simpler.basis) : 0;
    for (let action = 0; simpler && action < actionCount; action++) {
      start.set(simpler.weights.subarray(action * known, (action + 1) * known), action * width);
    }
    const weights = fitMultinomial(expand(basis, train, cells.examples), counts, mask, start);
    return {
      basis,
      weights,
      logits: multiply(expand(basis, heldOut, range(heldOut.rows)), weights),
    };
  }
  const tempered = ({ logits }: Fit, temperature = 1): Float64Array =>
    softmax(logits.slice(), actionCount, heldOut.mask, temperature);

  let best = fit(withoutHinges(full));
  const tryBasis = (basis: Basis): Fit =>
    basisWidth(basis) === basisWidth(best.basis)
      ? best
      : lowestLoss([best, fit(basis, best)], heldOut, (candidate) => tempered(candidate)).chosen;
  best = tryBasis({ ...best.basis, tree });
  best = tryBasis({ ...full, tree: best.basis.tree });
  const { chosen, probabilities } = lowestLoss(temperatures, heldOut, (value) =>
    tempered(best, value),
  );
  return {
    stateSize: train.stateSize,
    actionCount,
    basis: best.basis,
    weights: [...best.weights],
    temperature: chosen,
    calibration: calibrationOf(probabilities, heldOut.action),
  };
}

/** The first candidate is the simplest, and gives way only to a gain of 2 in log-likelihood. */
function lowestLoss<T>(
  candidates: readonly T[],
  { action, rows }: Sample,
  predict: (candidate: T) => Float32Array | Float64Array,
): { chosen: T; probabilities: Float32Array | Float64Array } {
  return candidates
    .map((chosen, index) => {
      const probabilities = predict(chosen);
      return {
        chosen,
        probabilities,
        loss: rows * logLoss(probabilities, action) + (index > 0 ? 2 : 0),
      };
    })
    .reduce((best, next) => (next.loss < best.loss ? next : best));
}
