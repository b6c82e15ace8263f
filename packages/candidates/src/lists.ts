/** A list of numbers for each row: row `r` is `values[offsets[r]]` up to `values[offsets[r + 1]]`. */
export interface Lists {
  offsets: Int32Array;
  values: Int32Array;
}

export function packLists(rows: readonly (readonly number[])[]): Lists {
  const offsets = new Int32Array(rows.length + 1);
  rows.forEach((row, index) => {
    offsets[index + 1] = offsets[index] + row.length;
  });
  const values = new Int32Array(offsets[rows.length]);
  let next = 0;
  for (const row of rows) for (const value of row) values[next++] = value;
  return { offsets, values };
}

/** A view of one row. */
export function listAt({ offsets, values }: Lists, row: number): Int32Array {
  return values.subarray(offsets[row], offsets[row + 1]);
}

/** The length of one row. */
export function countAt({ offsets }: Lists, row: number): number {
  return offsets[row + 1] - offsets[row];
}

/** For each value below `count`, the rows that hold it, in ascending order. */
export function invertLists({ offsets, values }: Lists, count: number): Lists {
  const rows = Array.from({ length: count }, (): number[] => []);
  for (let row = 0; row + 1 < offsets.length; row++) {
    for (let at = offsets[row]; at < offsets[row + 1]; at++) rows[values[at]].push(row);
  }
  return packLists(rows);
}
