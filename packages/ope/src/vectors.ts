/** `target` += `factor` × `source`, which may be the shorter. */
export function addInto(target: Float64Array, source: Float64Array, factor = 1): void {
  for (let index = 0; index < source.length; index++) target[index] += factor * source[index];
}

/** 0, 1, …, `length` − 1. */
export function range(length: number): Int32Array {
  const indices = new Int32Array(length);
  for (let index = 0; index < length; index++) indices[index] = index;
  return indices;
}

/** `entry(0)`, `entry(1)`, …: many times faster than `Float64Array.from` or `map`. */
export function vector(length: number, entry: (index: number) => number): Float64Array {
  const values = new Float64Array(length);
  for (let index = 0; index < length; index++) values[index] = entry(index);
  return values;
}

/** Kish's effective sample size, (Σw)² / Σw², from those two sums. */
export function effectiveSize(total: number, squares: number): number {
  return squares > 0 ? total ** 2 / squares : 0;
}
