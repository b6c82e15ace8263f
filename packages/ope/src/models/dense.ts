import { CholeskyDecomposition, Matrix } from "ml-matrix";

/** `[rows, width]`, row by row. */
export interface Features {
  rows: number;
  width: number;
  values: Float32Array;
}

/** `features` × `weights`ᵀ: `[rows, outputs]` from weights of `[outputs, width]`. */
export function multiply({ rows, width, values }: Features, weights: Float64Array): Float64Array {
  const outputs = weights.length / width;
  const out = new Float64Array(rows * outputs);
  // Tiles of four rows by two outputs. At an edge the last row or output is simply repeated.
  for (let r0 = 0; r0 < rows; r0 += 4) {
    const r1 = Math.min(r0 + 1, rows - 1);
    const r2 = Math.min(r0 + 2, rows - 1);
    const r3 = Math.min(r0 + 3, rows - 1);
    const at0 = r0 * width;
    const at1 = r1 * width;
    const at2 = r2 * width;
    const at3 = r3 * width;
    for (let a = 0; a < outputs; a += 2) {
      const b = Math.min(a + 1, outputs - 1);
      const atA = a * width;
      const atB = b * width;
      let a0 = 0;
      let a1 = 0;
      let a2 = 0;
      let a3 = 0;
      let b0 = 0;
      let b1 = 0;
      let b2 = 0;
      let b3 = 0;
      for (let column = 0; column < width; column++) {
        const weightA = weights[atA + column];
        const weightB = weights[atB + column];
        const x0 = values[at0 + column];
        const x1 = values[at1 + column];
        const x2 = values[at2 + column];
        const x3 = values[at3 + column];
        a0 += weightA * x0;
        a1 += weightA * x1;
        a2 += weightA * x2;
        a3 += weightA * x3;
        b0 += weightB * x0;
        b1 += weightB * x1;
        b2 += weightB * x2;
        b3 += weightB * x3;
      }
      out[r0 * outputs + a] = a0;
      out[r1 * outputs + a] = a1;
      out[r2 * outputs + a] = a2;
      out[r3 * outputs + a] = a3;
      out[r0 * outputs + b] = b0;
      out[r1 * outputs + b] = b1;
      out[r2 * outputs + b] = b2;
      out[r3 * outputs + b] = b3;
    }
  }
  return out;
}

/**
 * `left`ᵀ × `features`: `[outputs, width]` from `left` of `[rows, outputs]`. With `lower`, only the
 * lower triangle is computed.
 */
export function crossProduct(
  left: Float64Array,
  outputs: number,
  { rows, width, values }: Features,
  lower = false,
): Float64Array {
  const out = new Float64Array(outputs * width);
  for (let row = 0; row < rows; row += 4) {
    const at0 = row * width;
    const at1 = Math.min(row + 1, rows - 1) * width;
    const at2 = Math.min(row + 2, rows - 1) * width;
    const at3 = Math.min(row + 3, rows - 1) * width;
    for (let output = 0; output < outputs; output++) {
      const c0 = left[row * outputs + output];
      const c1 = row + 1 < rows ? left[(row + 1) * outputs + output] : 0;
      const c2 = row + 2 < rows ? left[(row + 2) * outputs + output] : 0;
      const c3 = row + 3 < rows ? left[(row + 3) * outputs + output] : 0;
      if (c0 === 0 && c1 === 0 && c2 === 0 && c3 === 0) continue;
      const start = output * width;
      const end = lower ? output + 1 : width;
      for (let column = 0; column < end; column++) {
        out[start + column] +=
          c0 * values[at0 + column] +
          c1 * values[at1 + column] +
          (c2 * values[at2 + column] + c3 * values[at3 + column]);
      }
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
