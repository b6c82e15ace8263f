/** Rows gathered into groups: group `g` is `rows[offsets[g]]` up to `rows[offsets[g + 1]]`. */
export interface Groups {
  rows: Int32Array;
  offsets: Int32Array;
  /** The code that each group had. */
  codes: Int32Array;
}

/**
 * Groups rows by code, in order of first appearance, and leaves out those whose code is −1.
 * Within a group, rows go by `key`, and equal keys keep their order. Linear if already sorted.
 */
export function groupRows(codes: Int32Array, codeCount: number, key?: Float64Array): Groups {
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
  for (let group = 0; key && group < groups; group++) {
    sortRange(rows, offsets[group], offsets[group + 1], key);
  }
  return { rows, offsets, codes: seen.slice(0, groups) };
}

function sortRange(rows: Int32Array, start: number, end: number, key: Float64Array): void {
  for (let index = start + 1; index < end; index++) {
    if (key[rows[index]] < key[rows[index - 1]]) {
      rows.subarray(start, end).sort((a, b) => key[a] - key[b] || a - b);
      return;
    }
  }
}
