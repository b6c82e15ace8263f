import { LpError, mean } from "@lp/core";

/** Each feature's centre and spread, as plain JSON. */
export interface Scaler {
  center: number[];
  scale: number[];
}

/** Beyond this many spreads from the centre, scaled values grow only logarithmically. */
const linearRange = 5;

/**
 * Fits x̃ = (x − median) / IQR (Hery & Wawolangi, eq. 1) to `values`, `[rows, size]`, or to the
 * listed `rows` alone. The paper's ε is left out, so that a feature's unit and origin have no
 * effect. Where the IQR is zero the spread is the standard deviation, then 1. A feature with only
 * two values is divided by their distance, so a rare flag stays at 1 however rare it is.
 */
export function fitScaler(values: ArrayLike<number>, size: number, rows?: Int32Array): Scaler {
  const column = new Float64Array(rows?.length ?? (size === 0 ? 0 : values.length / size));
  const scaler: Scaler = { center: [], scale: [] };
  for (let feature = 0; feature < size; feature++) {
    for (let index = 0; index < column.length; index++) {
      const row = rows ? rows[index] : index;
      column[index] = values[row * size + feature];
      if (!Number.isFinite(column[index])) {
        const where = `Feature ${feature} of row ${row + 1} is ${column[index]}`;
        throw new LpError(`${where}. Give a finite number.`);
      }
    }
    column.sort();
    // Adding zero turns −0 into 0, which is what JSON would make of it.
    scaler.center.push(column.length > 0 ? quantile(column, 0.5) + 0 : 0);
    scaler.scale.push(spread(column) || 1);
  }
  return scaler;
}

function spread(sorted: Float64Array): number {
  const [least, greatest] = [sorted[0], sorted[sorted.length - 1]];
  if (sorted.every((value) => value === least || value === greatest)) return greatest - least;
  const range = quantile(sorted, 0.75) - quantile(sorted, 0.25);
  // A range that only rounding keeps from zero, as between 0.3 and 0.1 + 0.2, counts as zero.
  if (range > 4 * Number.EPSILON * Math.abs(quantile(sorted, 0.5))) return range;
  const center = mean(sorted.map((value) => value - least));
  return Math.sqrt(mean(sorted.map((value) => (value - least - center) ** 2)));
}

/** The quantile of ascending values, interpolated as NumPy's default does. */
export function quantile(sorted: ArrayLike<number>, share: number): number {
  const position = share * (sorted.length - 1);
  const below = Math.floor(position);
  return sorted[below] + (position - below) * (sorted[Math.ceil(position)] - sorted[below]);
}

/** Scales `values`, `[rows, size]`. Order is always preserved. */
export function applyScaler(scaler: Scaler, values: ArrayLike<number>): Float32Array {
  const size = scaler.center.length;
  if (values.length > 0 && values.length % size !== 0) {
    throw new LpError(`Expected rows of ${size} features, but got ${values.length} numbers.`);
  }
  const source = values instanceof Float64Array ? values : Float64Array.from(values);
  const scaled = new Float32Array(values.length);
  const scaleRow = rowScaler(scaler);
  for (let start = 0; start < values.length; start += size) scaleRow(source, start, scaled, start);
  return scaled;
}

/** Scales the row of `values` that begins at `from` into `out`, beginning at `to`. */
export type RowScaler = (values: Float64Array, from: number, out: Float32Array, to: number) => void;

export function rowScaler(scaler: Scaler): RowScaler {
  const center = Float64Array.from(scaler.center);
  const factor = Float64Array.from(scaler.scale, (scale) => 1 / scale);
  return (values, from, out, to): void => {
    for (let feature = 0; feature < center.length; feature++) {
      const scaled = (values[from + feature] - center[feature]) * factor[feature];
      out[to + feature] = scaled;
      if (Math.abs(scaled) > linearRange) out[to + feature] = compress(scaled);
    }
  };
}

function compress(scaled: number): number {
  return Math.sign(scaled) * (linearRange + Math.log1p(Math.abs(scaled) - linearRange));
}

/** The value of `feature` that {@link applyScaler} turns into `scaled`. */
export function unscale({ center, scale }: Scaler, feature: number, scaled: number): number {
  const excess = Math.abs(scaled) - linearRange;
  const linear = excess > 0 ? Math.sign(scaled) * (linearRange + Math.expm1(excess)) : scaled;
  return center[feature] + linear * scale[feature];
}
