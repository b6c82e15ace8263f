import type { Matrix, StateBatch } from "@lp/core";
import { range, vector } from "../vectors.ts";

/** A batch of states that knows its width. */
export interface States extends StateBatch {
  stateSize: number;
}

/** The listed rows of a table that is `width` wide. */
export function takeRows<T extends Matrix | Uint8Array | Int32Array>(
  table: T,
  width: number,
  rows: Int32Array,
): T {
  const taken = new (table.constructor as new (length: number) => T)(rows.length * width);
  for (let index = 0, at = 0; index < rows.length; index++) {
    const start = rows[index] * width;
    for (let column = 0; column < width; column++) taken[at++] = table[start + column];
  }
  return taken;
}

export function takeStates({ state, stateSize }: Omit<States, "rows">, rows: Int32Array): States {
  return { rows: rows.length, stateSize, state: takeRows(state, stateSize, rows) };
}

/** A function that gives a row's 52-bit hash, which stands for its state and any mask. */
export function rowKeys({ rows, state, stateSize, mask }: States): (row: number) => number {
  const bits = new Int32Array(state.buffer, state.byteOffset, state.length);
  const actionCount = mask ? mask.length / rows : 0;
  return (row) => {
    let high = 0x2545f491;
    let low = 0x1b873593;
    for (let index = 0; index < stateSize + actionCount; index++) {
      const word =
        index < stateSize
          ? bits[row * stateSize + index]
          : (mask?.[row * actionCount + index - stateSize] ?? 0);
      high = Math.imul(high ^ word ^ (word >>> 16), 0x85ebca6b);
      high ^= high >>> 15;
      low = Math.imul(low ^ word ^ high, 0xc2b2ae35);
      low ^= low >>> 13;
    }
    return (high >>> 12) * 2 ** 32 + (low >>> 0);
  };
}

/** Rows grouped by their state. */
export interface Cells {
  /** `[rows]` */
  cellOf: Int32Array;
  /** `[cells]`: one row of each cell. */
  examples: Int32Array;
  /** From {@link rowKeys} to cells. Left out where states seldom repeat: each row is then a cell. */
  index?: Map<number, number>;
}

/** States count as discrete, and get exact tables, if each occurs this often on average. */
const repeats = 4;
const mostCells = 20_000;

export function cellsOf(states: States, limit = Math.min(mostCells, states.rows / repeats)): Cells {
  const keyOf = rowKeys(states);
  const index = new Map<number, number>();
  // A direct-mapped cache of recent keys, as a Map is slow with numbers this large.
  const recentKeys = new Float64Array(1024).fill(-1);
  const recentCells = new Int32Array(1024);
  const cellOf = new Int32Array(states.rows);
  const examples: number[] = [];
  for (let row = 0; row < states.rows; row++) {
    const key = keyOf(row);
    const slot = key & 1023;
    const cell = recentKeys[slot] === key ? recentCells[slot] : index.get(key);
    cellOf[row] = cell ?? examples.length;
    recentKeys[slot] = key;
    recentCells[slot] = cellOf[row];
    if (cell !== undefined) continue;
    index.set(key, examples.length);
    if (examples.push(row) > limit)
      return { cellOf: range(states.rows), examples: range(states.rows) };
  }
  return { cellOf, examples: Int32Array.from(examples), index };
}

/** `[cells, actions]`: how many rows took each action or, given `values`, their sum. */
export function countsOf(
  { cellOf, examples }: Cells,
  action: Int32Array,
  actionCount: number,
  values?: Float64Array,
): Float64Array {
  const sums = new Float64Array(examples.length * actionCount);
  for (let row = 0; row < cellOf.length; row++) {
    sums[cellOf[row] * actionCount + action[row]] += values ? values[row] : 1;
  }
  return sums;
}

/** `[stateSize]` each. */
export function columnMoments({
  rows,
  state,
  stateSize,
}: States): Record<"mean" | "deviation" | "least" | "most", Float64Array> {
  const sums = new Float64Array(stateSize);
  const squares = new Float64Array(stateSize);
  const first = Float64Array.from(state.subarray(0, stateSize));
  const [least, most] = [first.slice(), first.slice()];
  for (let row = 0, at = 0; row < rows; row++) {
    for (let column = 0; column < stateSize; column++, at++) {
      const change = state[at] - first[column]; // From the first row, so a large mean costs no digits.
      sums[column] += change;
      squares[column] += change * change;
      if (state[at] < least[column]) least[column] = state[at];
      if (state[at] > most[column]) most[column] = state[at];
    }
  }
  return {
    mean: vector(stateSize, (column) => first[column] + sums[column] / rows),
    deviation: vector(stateSize, (column) =>
      Math.sqrt(squares[column] / rows - (sums[column] / rows) ** 2),
    ),
    least,
    most,
  };
}

/** The columns that differ between episodes at some step, which leaves out clocks and constants. */
export function changingColumns(
  { state, stateSize }: States,
  byStep: readonly Int32Array[],
): Int32Array {
  return range(stateSize).filter((column) =>
    byStep.some((rows) =>
      rows.some((row) => state[row * stateSize + column] !== state[rows[0] * stateSize + column]),
    ),
  );
}

export function takeColumns({ rows, state, stateSize }: States, columns: Int32Array): States {
  if (columns.length === stateSize) return { rows, stateSize, state };
  const taken = new Float32Array(rows * columns.length);
  for (let row = 0, at = 0; row < rows; row++) {
    for (let place = 0; place < columns.length; place++)
      taken[at++] = state[row * stateSize + columns[place]];
  }
  return { rows, stateSize: columns.length, state: taken };
}
