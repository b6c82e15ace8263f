import { range } from "../vectors.ts";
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
  const entropy = Float64Array.from({ length: rows + 1 }, (_, n) => n && n * Math.log(n));
  const penalty = (actionCount + 1) * 0.5 * Math.log(rows) + Math.log(stateSize);
  const orders = Array.from({ length: stateSize }, (_, column) => sortedRows(states, column));
  const tree: Tree = [];
  for (let level = 0; level < mostLevels; level++) {
    const leaf = range(rows).map((row) => leafOf(tree, state, row * stateSize));
    const leaves = tree.length + 1;
    const counts = new Int32Array(leaves * actionCount);
    const sizes = new Int32Array(leaves);
    for (let row = 0; row < rows; row++) {
      counts[leaf[row] * actionCount + action[row]]++;
      sizes[leaf[row]]++;
    }
    const best = Array.from(sizes, (_, index) => ({
      leaf: index,
      gain: penalty,
      column: -1,
      threshold: 0,
    }));
    for (let column = 0; column < stateSize; column++) {
      const below = new Int32Array(counts.length);
      const belowSizes = new Int32Array(leaves);
      const change = new Float64Array(leaves); // In Σ n log n over both sides' action counts.
      const previous = new Float64Array(leaves);
      for (const row of orders[column]) {
        const own = leaf[row];
        const value = state[row * stateSize + column];
        const left = belowSizes[own]++;
        const right = sizes[own] - left;
        if (left >= smallestLeaf && right >= smallestLeaf && value > previous[own]) {
          const gain = change[own] + entropy[sizes[own]] - entropy[left] - entropy[right];
          const threshold = (value + previous[own]) / 2;
          if (gain > best[own].gain) best[own] = { leaf: own, gain, column, threshold };
        }
        previous[own] = value;
        const at = own * actionCount + action[row];
        const moved = below[at]++;
        const staying = counts[at] - moved;
        change[own] +=
          entropy[moved + 1] - entropy[moved] + entropy[staying - 1] - entropy[staying];
      }
    }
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

/** Sorts each value's bits and its row together as one 64-bit key, which needs no comparator. */
function sortedRows({ rows, state, stateSize }: States, column: number): Int32Array {
  const bits = new Int32Array(state.buffer, state.byteOffset, state.length);
  const keys = new BigInt64Array(rows);
  const halves = new Int32Array(keys.buffer);
  for (let row = 0; row < rows; row++) {
    const word = bits[row * stateSize + column];
    halves[2 * row] = row;
    halves[2 * row + 1] = word < 0 ? word ^ 0x7fffffff : word;
  }
  keys.sort();
  return range(rows).map((rank) => halves[2 * rank]);
}
