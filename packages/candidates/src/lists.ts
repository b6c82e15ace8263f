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
  return { offsets, values: Int32Array.from(rows.flat()) };
}

/** A view of one row. */
export function listAt({ offsets, values }: Lists, row: number): Int32Array {
  return values.subarray(offsets[row], offsets[row + 1]);
}

/** For each value below `count`, the rows that hold it, in ascending order. */
export function invertLists(lists: Lists, count: number): Lists {
  const rows = Array.from({ length: count }, (): number[] => []);
  for (let row = 0; row + 1 < lists.offsets.length; row++) {
    for (const value of listAt(lists, row)) rows[value].push(row);
  }
  return packLists(rows);
}
