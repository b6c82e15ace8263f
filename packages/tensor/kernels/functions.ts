// Transcendental functions of four floats, good to a few units in the last place.
import { add, clamp, mul, mulAdd, splat, sub } from "./vector";

// In memory, as V8 would rebuild a constant vector from three instructions on every pass of a loop.
const one = memory.data<f32>([1]);
const log2e = memory.data<f32>([f32(Math.LOG2E)]);
/** ln 2 in two parts, of which the first times a small integer is exact. */
const ln2 = memory.data<f32>([0.693359375, -2.1219444e-4]);
/** Adding 1.5 × 2²³ + 127 rounds to an integer, whose float exponent is then in the low bits. */
const rounding = memory.data<f32>([12583039]);
/** 1/2! to 1/6! */
const taylor = memory.data<f32>([0.5, 0.166666667, 0.041666667, 0.008333333, 0.001388889]);
const expRange = memory.data<f32>([-88, 89]);
const tanhRange = memory.data<f32>([-20, 20]);

function constant(table: usize, index: usize = 0): v128 {
  return v128.load32_splat(table + 4 * index);
}

/** eˣ, or eˣ − 1, as 2ⁿ eʳ with |r| ≤ ln 2 / 2, and eʳ − 1 by its Taylor series. */
function exponential(unclamped: v128, range: usize, lessOne: bool): v128 {
  const x = clamp(unclamped, constant(range), constant(range, 1));
  const rounder = constant(rounding);
  const rounded = mulAdd(x, constant(log2e), rounder);
  const n = sub(rounded, rounder);
  const r = sub(sub(x, mul(n, constant(ln2))), mul(n, constant(ln2, 1)));
  const square = mul(r, r);
  const low = mulAdd(r, constant(taylor, 1), constant(taylor));
  const high = mulAdd(
    square,
    constant(taylor, 4),
    mulAdd(r, constant(taylor, 3), constant(taylor, 2)),
  );
  const series = mulAdd(square, mulAdd(square, high, low), r);
  const power = i32x4.shl(rounded, 23);
  return lessOne
    ? mulAdd(power, series, sub(power, constant(one)))
    : mul(power, add(series, constant(one)));
}

export function exp(x: v128): v128 {
  return exponential(x, expRange, false);
}

export function expm1(x: v128): v128 {
  return exponential(x, expRange, true);
}

export function tanh(x: v128): v128 {
  const grown = exponential(add(x, x), tanhRange, true);
  const unit = constant(one);
  return f32x4.div(grown, add(grown, add(unit, unit)));
}

export function sigmoid(x: v128): v128 {
  const unit = constant(one);
  return f32x4.div(unit, add(unit, exp(f32x4.neg(x))));
}

/** With x = 2ⁿ m and m within √2 of 1: n ln 2 + 2 atanh((m − 1) / (m + 1)). */
export function log(x: v128): v128 {
  const exponent = i32x4.shr_s(i32x4.sub(x, splat(f32(Math.SQRT1_2))), 23);
  const m = i32x4.sub(x, i32x4.shl(exponent, 23));
  const s = f32x4.div(sub(m, splat(1)), add(m, splat(1)));
  const square = mul(s, s);
  let series = mulAdd(square, splat(2.0 / 9), splat(2.0 / 7));
  series = mulAdd(square, mulAdd(square, series, splat(2.0 / 5)), splat(2.0 / 3));
  series = mul(s, mulAdd(square, series, splat(2)));
  const value = mulAdd(f32x4.convert_i32x4_s(exponent), splat(f32(Math.LN2)), series);
  const ordinary = v128.and(f32x4.gt(x, splat(0)), f32x4.lt(x, splat(Infinity)));
  // Of the rest, √x has the logarithm's value at ∞, below zero and at NaN.
  const special = v128.bitselect(splat(-Infinity), f32x4.sqrt(x), f32x4.eq(x, splat(0)));
  return v128.bitselect(value, special, ordinary);
}

export function log1p(x: v128): v128 {
  const sum = add(splat(1), x);
  const lost = f32x4.div(sub(x, sub(sum, splat(1))), sum);
  return add(log(sum), v128.and(lost, f32x4.lt(f32x4.abs(x), splat(1))));
}

export function relu(x: v128): v128 {
  return f32x4.pmax(x, splat(0));
}

export function softplus(x: v128): v128 {
  return add(relu(x), log1p(exp(f32x4.neg(f32x4.abs(x)))));
}
