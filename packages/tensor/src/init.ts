import { dot, type Random } from "@lp/core";

/** Fills in the starting `values` of a parameter of the given shape. */
export type Initializer = (values: Float32Array, shape: readonly number[], random: Random) => void;

/** The same `value` everywhere. */
export function constant(value: number): Initializer {
  return (values) => values.fill(value);
}

/** Uniform on ±`bound`. PyTorch's linear layers use 1/√inputs, and its GRU 1/√hidden. */
export function uniform(bound: number): Initializer {
  return (values, _shape, random) => {
    for (let at = 0; at < values.length; at++) values[at] = bound * (2 * random.uniform() - 1);
  };
}

/** Gaussian around zero. */
export function normal(deviation: number): Initializer {
  return (values, _shape, random) => {
    for (let at = 0; at < values.length; at++) values[at] = random.normal(0, deviation);
  };
}

/**
 * Makes each matrix in the last two axes `gain` times one with orthonormal rows or columns,
 * whichever are fewer, by Gram–Schmidt on Gaussian vectors.
 *
 * Saxe, McClelland & Ganguli (2014), "Exact solutions to the nonlinear dynamics of learning".
 */
export function orthogonal(gain = 1): Initializer {
  return (values, shape, random) => {
    const [rows, columns] = shape.slice(-2);
    const [vectorStride, entryStride] = rows < columns ? [columns, 1] : [1, columns];
    for (let start = 0; start < values.length; start += rows * columns) {
      const basis: Float64Array[] = [];
      for (let index = 0; index < Math.min(rows, columns); index++) {
        const vector = new Float64Array(Math.max(rows, columns)).map(() => random.normal());
        for (const earlier of basis) {
          const overlap = dot(vector, earlier);
          for (let at = 0; at < vector.length; at++) vector[at] -= overlap * earlier[at];
        }
        const length = Math.sqrt(dot(vector, vector));
        for (let at = 0; at < vector.length; at++) {
          vector[at] /= length;
          values[start + index * vectorStride + at * entryStride] = gain * vector[at];
        }
        basis.push(vector);
      }
    }
  };
}
