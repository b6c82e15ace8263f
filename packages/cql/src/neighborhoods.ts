import { argmax, type DecisionLog } from "@lp/core";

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
  const spare = new Int32Array(action.length);

  function grow(rows: Int32Array): Neighborhoods {
    if (rows.length >= 2 * leafSize) {
      const { feature, cut } = widestFeature(log, rows);
      let [lows, highs] = [0, 0];
      for (const row of rows) {
        if (state[row * stateSize + feature] <= cut) rows[lows++] = row;
        else spare[highs++] = row;
      }
      rows.set(spare.subarray(0, highs), lows);
      const [low, high] = [rows.subarray(0, lows), rows.subarray(lows)];
      if (Math.min(lows, highs) > rows.length / 1000) {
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
  const count = Math.min(rows.length, rowsToChooseCut);
  const means = new Float64Array(stateSize);
  const spreads = new Float64Array(stateSize);
  const startOf = (index: number): number =>
    rows[Math.floor((index * rows.length) / count)] * stateSize;
  for (let index = 0; index < count; index++) {
    const start = startOf(index);
    for (let feature = 0; feature < stateSize; feature++)
      means[feature] += state[start + feature] / count;
  }
  for (let index = 0; index < count; index++) {
    const start = startOf(index);
    for (let feature = 0; feature < stateSize; feature++)
      spreads[feature] += Math.abs(state[start + feature] - means[feature]);
  }
  const feature = argmax(spreads);
  return { feature, cut: means[feature] };
}
