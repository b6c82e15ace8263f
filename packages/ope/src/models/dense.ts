import { CholeskyDecomposition, Matrix } from "ml-matrix";

/** `[rows, width]`, row by row. */
export interface Features {
  rows: number;
  width: number;
  values: Float32Array;
}

// In the inner loops below, `| 0` spares the engine a check for overflow at every index.

/** `features` × `weights`ᵀ: `[rows, outputs]` from weights of `[outputs, width]`. */
export function multiply({ rows, width, values }: Features, weights: Float64Array): Float64Array {
  const outputs = weights.length / width;
  const out = new Float64Array(rows * outputs);
  // Tiles of three rows by three outputs. At an edge the last row or output is simply repeated.
  for (let r0 = 0; r0 < rows; r0 += 3) {
    const r1 = Math.min(r0 + 1, rows - 1);
    const r2 = Math.min(r0 + 2, rows - 1);
    const at0 = (r0 * width) | 0;
    const at1 = (r1 * width) | 0;
    const at2 = (r2 * width) | 0;
    for (let a = 0; a < outputs; a += 3) {
      const b = Math.min(a + 1, outputs - 1);
      const c = Math.min(a + 2, outputs - 1);
      const atA = (a * width) | 0;
      const atB = (b * width) | 0;
      const atC = (c * width) | 0;
      let a0 = 0;
      let a1 = 0;
      let a2 = 0;
      let b0 = 0;
      let b1 = 0;
      let b2 = 0;
      let c0 = 0;
      let c1 = 0;
      let c2 = 0;
      for (let column = 0; column < width; column++) {
        const weightA = weights[(atA + column) | 0];
        const weightB = weights[(atB + column) | 0];
        const weightC = weights[(atC + column) | 0];
        const x0 = values[(at0 + column) | 0];
        a0 += weightA * x0;
        b0 += weightB * x0;
        c0 += weightC * x0;
        const x1 = values[(at1 + column) | 0];
        a1 += weightA * x1;
        b1 += weightB * x1;
        c1 += weightC * x1;
        const x2 = values[(at2 + column) | 0];
        a2 += weightA * x2;
        b2 += weightB * x2;
        c2 += weightC * x2;
      }
      out[r0 * outputs + a] = a0;
      out[r0 * outputs + b] = b0;
      out[r0 * outputs + c] = c0;
      out[r1 * outputs + a] = a1;
      out[r1 * outputs + b] = b1;
      out[r1 * outputs + c] = c1;
      out[r2 * outputs + a] = a2;
      out[r2 * outputs + b] = b2;
      out[r2 * outputs + c] = c2;
    }
  }
  return out;
}

/**
 * `left`ᵀ × `features`: `[outputs, width]` from `left` of `[rows, outputs]`. With `lower`, only the
 * lower triangle is sure to be right.
 */
export function crossProduct(
  left: Float64Array,
  outputs: number,
  { rows, width, values }: Features,
  lower = false,
): Float64Array {
  const out = new Float64Array(outputs * width);
  const entry = (row: number, output: number): number =>
    row < rows && output < outputs ? left[row * outputs + output] : 0;
  // Tiles of four rows by two outputs. Past an edge the factors are 0.
  for (let row = 0; row < rows; row += 4) {
    const at0 = (row * width) | 0;
    const at1 = (Math.min(row + 1, rows - 1) * width) | 0;
    const at2 = (Math.min(row + 2, rows - 1) * width) | 0;
    const at3 = (Math.min(row + 3, rows - 1) * width) | 0;
    for (let output = 0; output < outputs; output += 2) {
      const a0 = entry(row, output);
      const a1 = entry(row + 1, output);
      const a2 = entry(row + 2, output);
      const a3 = entry(row + 3, output);
      const b0 = entry(row, output + 1);
      const b1 = entry(row + 1, output + 1);
      const b2 = entry(row + 2, output + 1);
      const b3 = entry(row + 3, output + 1);
      const atA = (output * width) | 0;
      const atB = (Math.min(output + 1, outputs - 1) * width) | 0;
      const end = lower ? Math.min(output + 2, width) : width;
      for (let column = 0; column < end; column++) {
        const x0 = values[(at0 + column) | 0];
        const x1 = values[(at1 + column) | 0];
        const x2 = values[(at2 + column) | 0];
        const x3 = values[(at3 + column) | 0];
        out[(atA + column) | 0] += a0 * x0 + a1 * x1 + (a2 * x2 + a3 * x3);
        out[(atB + column) | 0] += b0 * x0 + b1 * x1 + (b2 * x2 + b3 * x3);
      }
    }
  }
  return out;
}

/** As {@link crossProduct}, and faster where a row of `left` has about one entry that is not 0. */
export function sparseCrossProduct(
  left: Float64Array,
  outputs: number,
  { width, values }: Features,
): Float64Array {
  const out = new Float64Array(outputs * width);
  for (let at = 0; at < left.length; at++) {
    const factor = left[at];
    if (factor === 0) continue;
    const from = (Math.floor(at / outputs) * width) | 0;
    const to = ((at % outputs) * width) | 0;
    for (let column = 0; column < width; column++) {
      out[(to + column) | 0] += factor * values[(from + column) | 0];
    }
  }
  return out;
}

/** Solves (ΦᵀWΦ + λI) θ = b. Column 0 is the intercept, which has almost no penalty. */
export type RidgeSolver = (right: Float64Array) => Float64Array;

/** Factorizes once, for any number of right-hand sides. */
export function ridgeSolver(
  features: Features,
  weightOf: (row: number) => number,
  penalty: number,
): RidgeSolver {
  const { width } = features;
  const chunk = 256;
  const values = new Float32Array(chunk * width);
  const weighted = new Float64Array(chunk * width);
  const gram = Matrix.eye(width, width, penalty).set(0, 0, 1e-9);
  for (let row = 0; row < features.rows; ) {
    let rows = 0;
    for (; row < features.rows && rows < chunk; row++) {
      const weight = weightOf(row);
      if (weight === 0) continue;
      for (let column = 0, at = rows++ * width; column < width; column++, at++) {
        values[at] = features.values[row * width + column];
        weighted[at] = weight * values[at];
      }
    }
    const part = crossProduct(weighted, width, { rows, width, values }, true);
    for (let i = 0; i < width; i++) {
      for (let j = 0; j <= i; j++) {
        const sum = gram.get(i, j) + part[i * width + j];
        gram.set(i, j, sum).set(j, i, sum);
      }
    }
  }
  const cholesky = new CholeskyDecomposition(gram);
  return (right) => Float64Array.from(cholesky.solve(Matrix.columnVector(right)).getColumn(0));
}
