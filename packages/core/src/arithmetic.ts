/** The total of `values`, in double precision. */
export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index];
  return total;
}

/** The arithmetic mean, or `NaN` if there are no values. */
export function mean(values: ArrayLike<number>): number {
  return sum(values) / values.length;
}

/** Σ `first[i]` × `second[i]`. */
export function dot(first: ArrayLike<number>, second: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < first.length; index++) total += first[index] * second[index];
  return total;
}

/** The index below `count` of the largest `values[start + index]`; of equals, the first. */
export function argmax(
  values: ArrayLike<number>,
  start = 0,
  count = values.length - start,
): number {
  let best = 0;
  for (let index = 1; index < count; index++) {
    if (values[start + index] > values[start + best]) best = index;
  }
  return best;
}

/** The probability that has this logit. */
export function sigmoid(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}
