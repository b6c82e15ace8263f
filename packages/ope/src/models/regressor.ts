import { dot, type Matrix, sum } from "@lp/core";
import { vector } from "../vectors.ts";
import { expand, fitBasis } from "./basis.ts";
import { type Features, multiply, ridgeSolver, sparseCrossProduct } from "./dense.ts";
import { type Cells, cellsOf, countsOf, rowKeys, type States, takeRows } from "./states.ts";

type Awaitable<T> = T | Promise<T>;

/** The decisions to regress on. */
export interface RegressionData extends States {
  actionCount: number;
  /** `[rows]` */
  action: Int32Array;
}

/** Gives `[rows, actions]` values. Later fits must not change what it returns. */
export type Predict = (states: States) => Awaitable<Matrix>;

/**
 * Fits `[rows]` targets for the actions taken. FQE calls it once for each step of the horizon, last
 * step first, and again for each policy, so it may start from its previous weights.
 */
export type Fit = (target: Float64Array) => Awaitable<Predict>;

/** Does once whatever does not depend on the targets. */
export type Regressor = (data: RegressionData) => Awaitable<Fit>;

const penalty = 1;
const rowsPerWeight = 20;
const mostFeatures = 96;

/**
 * Ridge regression for each action on a state's columns and hinges of them. Where states are
 * discrete it adds a table of what that leaves unexplained, and so is exact given enough data. Both
 * parts shrink toward zero as far as they look like noise.
 */
export function linearRegressor(data: RegressionData, seed = 1): Fit {
  const { rows, action, actionCount } = data;
  const cells = cellsOf(data);
  const counts = countsOf(cells, action, actionCount);
  const width = Math.min(
    Math.max(mostFeatures, 2 * data.stateSize),
    rows / (rowsPerWeight * actionCount),
    2 * cells.examples.length,
  );
  const basis = fitBasis(data, width, seed);
  const features = expand(basis, data, cells.examples);
  let freedom = 0;
  const solvers = Array.from({ length: actionCount }, (_, choice) => {
    const seen = cells.examples.filter((_, cell) => counts[cell * actionCount + choice] > 0).length;
    freedom += Math.min(seen, features.width);
    return seen > 0
      ? ridgeSolver(features, (cell) => counts[cell * actionCount + choice], penalty)
      : undefined;
  });

  /** `known` is each cell's place in the table, or −1. */
  type Encoded = { cells: Cells; features: Features; known?: Int32Array };
  const encodings = new WeakMap<States, Encoded>();
  function encode(states: States): Encoded {
    const own = cellsOf(states, cells.index ? states.rows : 0);
    const keyOf = rowKeys(states);
    const known = cells.index && own.examples.map((row) => cells.index?.get(keyOf(row)) ?? -1);
    return { cells: own, features: expand(basis, states, own.examples), known };
  }

  return (target) => {
    const mean = sum(target) / rows;
    const centered = vector(rows, (row) => target[row] - mean);
    const sums = countsOf(cells, action, actionCount, centered);
    const right = sparseCrossProduct(sums, actionCount, features);
    const weights = new Float64Array(right.length);
    solvers.forEach((solve, choice) => {
      const start = choice * features.width;
      if (solve) weights.set(solve(right.subarray(start, start + features.width)), start);
    });
    // James and Stein's factor: noise alone would explain `freedom` × its variance.
    const squares = dot(centered, centered);
    const explained = dot(weights, right);
    const noise = (squares - explained) / Math.max(1, rows - freedom);
    const kept = explained > 0 ? Math.max(0, 1 - (freedom * noise) / explained) : 0;
    for (let at = 0; at < weights.length; at++) weights[at] *= kept;
    const table = cells.index && residualTable(counts, sums, squares, multiply(features, weights));

    return (states) => {
      const encoded = encodings.get(states) ?? encode(states);
      encodings.set(states, encoded);
      const values = multiply(encoded.features, weights);
      for (let cell = 0, at = 0; cell < encoded.features.rows; cell++) {
        const place = encoded.known?.[cell] ?? -1;
        for (let choice = 0; choice < actionCount; choice++, at++) {
          values[at] += table && place >= 0 ? mean + table[place * actionCount + choice] : mean;
        }
      }
      return encoded.cells.index ? takeRows(values, actionCount, encoded.cells.cellOf) : values;
    };
  };
}

/** Each cell's mean residual, shrunk by empirical Bayes: by τ² / (τ² + σ² / n). */
function residualTable(
  counts: Float64Array,
  sums: Float64Array,
  squares: number,
  fitted: Float64Array,
): Float64Array {
  const gaps = sums.map((sum, at) => counts[at] && sum / counts[at] - fitted[at]);
  let [within, rows, occupied, reciprocals] = [squares, 0, 0, 0];
  counts.forEach((count, at) => {
    if (count === 0) return;
    within -= sums[at] ** 2 / count;
    rows += count;
    occupied++;
    reciprocals += 1 / count;
  });
  const noise = Math.max(0, within) / Math.max(1, rows - occupied);
  const signal = (dot(gaps, gaps) - noise * reciprocals) / occupied;
  return gaps.map((gap, at) =>
    signal > 0 && gap !== 0 ? (gap * signal) / (signal + noise / counts[at]) : 0,
  );
}
