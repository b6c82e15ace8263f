import type { DecisionLog } from "@lp/core";

/** A k-d tree over logged states. Each leaf counts the actions that were logged in it. */
export type Neighborhoods =
  | { feature: number; cut: number; low: Neighborhoods; high: Neighborhoods }
  | Neighborhood;

/** A group of similar states. */
export interface Neighborhood {
  size: number;
  /** `[actions]` */
  counts: number[];
}

const rowsToChooseCut = 2000;

/**
 * Halves the logged states at the mean of the feature that varies most, again and again, until
 * the leaves hold about `leafSize` steps or their states are all alike.
 */
export function buildNeighborhoods(log: DecisionLog, leafSize: number): Neighborhoods {
  const { state, stateSize, action } = log;

  function grow(rows: Int32Array): Neighborhoods {
    if (rows.length >= 2 * leafSize) {
      const { feature, cut } = widestFeature(log, rows);
      const low = rows.filter((row) => state[row * stateSize + feature] <= cut);
      const high = rows.filter((row) => state[row * stateSize + feature] > cut);
      if (Math.min(low.length, high.length) > rows.length / 1000) {
        return { feature, cut, low: grow(low), high: grow(high) };
      }
    }
    const counts = log.actions.map(() => 0);
    for (const row of rows) counts[action[row]]++;
    return { size: rows.length, counts };
  }

  return grow(action.map((_, row) => row));
}

/** The leaf that holds the state at `state[start…]`. */
export function findNeighborhood(
  tree: Neighborhoods,
  state: Float32Array,
  start: number,
): Neighborhood {
  let node = tree;
  while ("cut" in node) node = state[start + node.feature] <= node.cut ? node.low : node.high;
  return node;
}

function widestFeature(
  { state, stateSize }: DecisionLog,
  rows: Int32Array,
): { feature: number; cut: number } {
  const stride = Math.ceil(rows.length / rowsToChooseCut);
  const sample = rows.filter((_, index) => index % stride === 0);
  let widest = { feature: 0, cut: 0, spread: -1 };
  for (let feature = 0; feature < stateSize; feature++) {
    const values = Float64Array.from(sample, (row) => state[row * stateSize + feature]);
    const cut = values.reduce((sum, value) => sum + value, 0) / values.length;
    const spread = values.reduce((sum, value) => sum + Math.abs(value - cut), 0);
    if (spread > widest.spread) widest = { feature, cut, spread };
  }
  return widest;
}
