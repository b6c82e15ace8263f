import { vector } from "../vectors.ts";
import type { States } from "./states.ts";

/** A split. A child of 0 or more is another split; a negative one is leaf `~child`. */
interface Split {
  column: number;
  threshold: number;
  below: number;
  above: number;
}

/** The root is split 0. An empty tree has no leaves. */
export type Tree = Split[];

export function leafCount(tree: Tree): number {
  return tree.length > 0 ? tree.length + 1 : 0;
}

export function leafOf(tree: Tree, state: Float32Array, start: number): number {
  let node = tree.length > 0 ? 0 : ~0;
  while (node >= 0) {
    const split = tree[node];
    node = state[start + split.column] <= split.threshold ? split.below : split.above;
  }
  return ~node;
}

const mostLevels = 7;
const mostSplits = 39;
const smallestLeaf = 20;

/**
 * A classification tree of actions, grown a level at a time by likelihood, with a penalty like
 * BIC's. Its leaves find the thresholds of a rule-based logging policy, which smooth features blur.
 */
export function growTree(states: States, action: Int32Array, actionCount: number): Tree {
  const { rows, state, stateSize } = states;
  const entropy = vector(rows + 1, (count) => count && count * Math.log(count));
  const penalty = (actionCount + 1) * 0.5 * Math.log(rows) + Math.log(stateSize);
  const columns = Array.from({ length: stateSize }, (_, column) => sortedColumn(states, column));
  const tree: Tree = [];
  const leaf = new Int32Array(rows);
  for (let level = 0; level < mostLevels; level++) {
    const counts = new Int32Array((tree.length + 1) * actionCount);
    const sizes = new Int32Array(tree.length + 1);
    for (let row = 0; row < rows; row++) {
      leaf[row] = leafOf(tree, state, row * stateSize);
      counts[leaf[row] * actionCount + action[row]]++;
      sizes[leaf[row]]++;
    }
    const best = Array.from(sizes, (_, own) => ({
      leaf: own,
      gain: penalty,
      column: -1,
      threshold: 0,
    }));
    for (const column of columns) trySplits(column, { leaf, action, counts, sizes, entropy }, best);
    const chosen = best.filter(({ column }) => column >= 0).sort((a, b) => b.gain - a.gain);
    for (const { leaf: own, column, threshold } of chosen.slice(0, mostSplits - tree.length)) {
      for (const split of tree) {
        if (split.below === ~own) split.below = tree.length;
        if (split.above === ~own) split.above = tree.length;
      }
      tree.push({ column, threshold, below: ~own, above: ~(tree.length + 1) });
    }
    if (chosen.length === 0 || tree.length === mostSplits) break;
  }
  return tree;
}

/** One column's values in rising order, and the row of each. */
interface SortedColumn {
  column: number;
  values: Float32Array;
  order: Int32Array;
}

/** The rows as one level of the tree divides them. */
interface Level {
  /** `[rows]` */
  leaf: Int32Array;
  action: Int32Array;
  /** `[leaves, actions]` and `[leaves]` */
  counts: Int32Array;
  sizes: Int32Array;
  /** n log n, for each n up to the number of rows. */
  entropy: Float64Array;
}

/** Tries every threshold of a column in every leaf, and keeps those that beat the leaf's `best`. */
function trySplits(
  { column, values, order }: SortedColumn,
  { leaf, action, counts, sizes, entropy }: Level,
  best: { leaf: number; gain: number; column: number; threshold: number }[],
): void {
  const actionCount = counts.length / sizes.length;
  const below = new Int32Array(counts.length);
  const belowSizes = new Int32Array(sizes.length);
  const change = new Float64Array(sizes.length); // In Σ n log n over both sides' action counts.
  const previous = new Float64Array(sizes.length);
  for (let rank = 0; rank < order.length; rank++) {
    const own = leaf[order[rank]];
    const value = values[rank];
    const left = belowSizes[own]++;
    const right = sizes[own] - left;
    if (left >= smallestLeaf && right >= smallestLeaf && value > previous[own]) {
      const gain = change[own] + entropy[sizes[own]] - entropy[left] - entropy[right];
      if (gain > best[own].gain) {
        best[own] = { leaf: own, gain, column, threshold: (value + previous[own]) / 2 };
      }
    }
    previous[own] = value;
    const at = own * actionCount + action[order[rank]];
    const moved = below[at]++;
    const staying = counts[at] - moved;
    change[own] += entropy[moved + 1] - entropy[moved] + entropy[staying - 1] - entropy[staying];
  }
}

/** Sorts each value's bits and its row together as one 64-bit key, which needs no comparator. */
function sortedColumn({ rows, state, stateSize }: States, column: number): SortedColumn {
  const bits = new Int32Array(state.buffer, state.byteOffset, state.length);
  const keys = new BigInt64Array(rows);
  const halves = new Int32Array(keys.buffer);
  for (let row = 0; row < rows; row++) {
    const word = bits[row * stateSize + column];
    halves[2 * row] = row;
    halves[2 * row + 1] = word < 0 ? word ^ 0x7fffffff : word;
  }
  keys.sort();
  const order = new Int32Array(rows);
  const values = new Float32Array(rows);
  for (let rank = 0; rank < rows; rank++) {
    order[rank] = halves[2 * rank];
    values[rank] = state[order[rank] * stateSize + column];
  }
  return { column, values, order };
}
