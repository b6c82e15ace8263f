type Key = Float64Array | Int32Array;

/** Rows gathered into groups: group `g` is `rows[offsets[g]]` up to `rows[offsets[g + 1]]`. */
export interface Groups {
  rows: Int32Array;
  offsets: Int32Array;
  /** The code that each group had. */
  codes: Int32Array;
}

/**
 * Groups rows by code, in order of first appearance, and leaves out those whose code is −1.
 * Within a group, rows go by one or two `keys`, and ties keep their order. Linear if sorted already.
 */
export function groupRows(codes: Int32Array, codeCount: number, keys?: readonly Key[]): Groups {
  const next = new Int32Array(codeCount);
  const seen = new Int32Array(codeCount);
  let groups = 0;
  for (let row = 0; row < codes.length; row++) {
    if (codes[row] >= 0 && next[codes[row]]++ === 0) seen[groups++] = codes[row];
  }
  const offsets = new Int32Array(groups + 1);
  for (let group = 0; group < groups; group++) {
    offsets[group + 1] = offsets[group] + next[seen[group]];
    next[seen[group]] = offsets[group];
  }
  const rows = new Int32Array(offsets[groups]);
  for (let row = 0; row < codes.length; row++) {
    if (codes[row] >= 0) rows[next[codes[row]]++] = row;
  }
  for (let group = 0; keys && group < groups; group++) {
    sortRange(rows, offsets[group], offsets[group + 1], keys);
  }
  return { rows, offsets, codes: seen.slice(0, groups) };
}

function sortRange(rows: Int32Array, start: number, end: number, keys: readonly Key[]): void {
  const first = keys[0];
  const second = keys[keys.length - 1];
  for (let index = start + 1; index < end; index++) {
    const before = rows[index - 1];
    if ((first[before] - first[rows[index]] || second[before] - second[rows[index]]) > 0) {
      rows
        .subarray(start, end)
        .sort((a, b) => first[a] - first[b] || second[a] - second[b] || a - b);
      return;
    }
  }
}
