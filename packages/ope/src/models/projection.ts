import type { EvaluationLog } from "../log/input.ts";
import { rowsByStep } from "../log/steps.ts";
import { checkStates } from "../log/validate.ts";
import { range } from "../vectors.ts";
import { expand, fitBasis } from "./basis.ts";
import { crossProduct, multiply, ridgeSolver } from "./dense.ts";
import { cellsOf, countsOf, type States, takeRows, takeStates } from "./states.ts";

/** The rows of one step, and the estimate of E[value | state] among them. */
export interface Projection {
  rows: Int32Array;
  project(values: Float64Array): Float64Array;
}

const rowsPerWeight = 12;
const mostFeatures = 128;
/** The multiply-adds that all the steps' Gram matrices may take. */
const budget = 6e8;

/** One projection for each step: exact means where states are discrete, and least squares if not. */
export function projectionsOf(log: EvaluationLog, horizon: number, seed: number): Projection[] {
  checkStates(log);
  const byStep = rowsByStep(log, horizon);
  const total = byStep.reduce((sum, rows) => sum + rows.length, 0);
  const discrete =
    cellsOf({ ...log, rows: log.action.length, mask: undefined }).index !== undefined;
  const width = Math.min(mostFeatures, Math.sqrt((2 * budget) / total));
  return byStep.map((rows, time) => {
    const states = takeStates(log, rows);
    const project = discrete ? cellMeans(states) : leastSquares(states, width, seed + time);
    return { rows, project };
  });
}

function cellMeans(states: States): Projection["project"] {
  const cells = cellsOf(states, states.rows);
  const action = new Int32Array(states.rows);
  const counts = countsOf(cells, action, 1);
  return (values) => {
    const means = countsOf(cells, action, 1, values).map((sum, cell) => sum / counts[cell]);
    return takeRows(means, 1, cells.cellOf);
  };
}

function leastSquares(states: States, width: number, seed: number): Projection["project"] {
  const affordable = states.rows / rowsPerWeight;
  const features = expand(
    fitBasis(states, Math.min(width, affordable), seed),
    states,
    range(states.rows),
  );
  // With more columns than the rows can pin down, a stronger ridge keeps the ratios from memorizing.
  const solve = ridgeSolver(features, () => 1, features.width > affordable ? features.width : 0.1);
  return (values) => multiply(features, solve(crossProduct(values, 1, features)));
}
