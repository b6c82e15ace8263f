import { sum } from "@lp/core";
import type { EvaluationLog } from "../log/input.ts";
import { rowsByStep } from "../log/steps.ts";
import { checkStates } from "../log/validate.ts";
import { range } from "../vectors.ts";
import { expand, fitBasis } from "./basis.ts";
import { multiply, ridgeSolver, sparseCrossProduct } from "./dense.ts";
import { regionsOf } from "./regions.ts";
import {
  type Cells,
  cellsOf,
  changingColumns,
  type States,
  takeColumns,
  takeRows,
  takeStates,
} from "./states.ts";

/** The rows of one step, and the estimate of E[value | state] among them. */
export interface Projection {
  rows: Int32Array;
  project(values: Float64Array): Float64Array;
}

const rowsPerWeight = 12;
const mostFeatures = 128;
/** The multiply-adds that all the steps' Gram matrices may take. */
const budget = 6e8;

/** All that marginalized DR needs to know of a log's states, whatever the target policy. */
export interface StateModel {
  /** For each step: exact means where states are discrete, and least squares if not. */
  projections: Projection[];
  /** Where they are discrete: every row's state, apart from any column that only counts steps. */
  cells?: Cells;
  /** The same cells or, for continuous states, groups of similar ones. */
  regions(): Cells;
}

/** `share` is the part of the budget that this log may spend. */
export function stateModelOf(
  log: EvaluationLog,
  horizon: number,
  seed: number,
  share = 1,
): StateModel {
  checkStates(log);
  const byStep = rowsByStep(log, horizon);
  const all = { rows: log.action.length, state: log.state, stateSize: log.stateSize };
  const discrete = cellsOf(all).index !== undefined;
  const timeless = takeColumns(all, changingColumns(all, byStep));
  const cells = discrete ? cellsOf(timeless) : undefined;
  const width = Math.min(
    mostFeatures,
    Math.sqrt((2 * share * budget) / sum(byStep.map((rows) => rows.length))),
  );
  const projections = byStep.map((rows, time): Projection => {
    if (rows.length === 1) return { rows, project: (values) => values };
    const project = cells
      ? cellMeans(takeRows(cells.cellOf, 1, rows))
      : leastSquares(takeStates(log, rows), width, seed + time);
    return { rows, project };
  });
  let regions = cells;
  return { projections, cells, regions: () => (regions ??= regionsOf(timeless)) };
}

function cellMeans(cellOf: Int32Array): Projection["project"] {
  const cellCount = 1 + cellOf.reduce((most, cell) => Math.max(most, cell));
  function sumsOf(values: Float64Array): Float64Array {
    const sums = new Float64Array(cellCount);
    for (let row = 0; row < cellOf.length; row++) sums[cellOf[row]] += values[row];
    return sums;
  }
  const counts = sumsOf(new Float64Array(cellOf.length).fill(1));
  return (values) => {
    const sums = sumsOf(values);
    const means = new Float64Array(cellOf.length);
    for (let row = 0; row < means.length; row++)
      means[row] = sums[cellOf[row]] / counts[cellOf[row]];
    return means;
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
  return (values) => multiply(features, solve(sparseCrossProduct(values, 1, features)));
}
