// Transcendental functions of four floats, good to a few units in the last place.
import { add, clamp, mul, mulAdd, splat, sub } from "./vector";

// ln 2 in two parts, of which the first times a small integer is exact.
const ln2High: f32 = 0.693359375;
const ln2Low: f32 = f32(Math.LN2 - 0.693359375);
// Adding 1.5 × 2²³ rounds to an integer, which the sum holds in its low bits with the bias of 127.
const rounder: f32 = 12582912 + 127;

/** eˣ − `less`, as 2ⁿ eʳ with |r| ≤ ln 2 / 2, and eʳ − 1 by its Taylor series. */
function expLess(x: v128, less: f32): v128 {
  const rounded = mulAdd(x, splat(f32(Math.LOG2E)), splat(rounder));
  const n = sub(rounded, splat(rounder));
  const r = sub(sub(x, mul(n, splat(ln2High))), mul(n, splat(ln2Low)));
  const square = mul(r, r);
  const low = mulAdd(r, splat(1.0 / 6), splat(0.5));
  const high = mulAdd(square, splat(1.0 / 720), mulAdd(r, splat(1.0 / 120), splat(1.0 / 24)));
  const series = mulAdd(square, mulAdd(square, high, low), r);
  const power = i32x4.shl(rounded, 23);
  if (less === 0) return mul(power, add(series, splat(1)));
  return mulAdd(power, series, sub(power, splat(less)));
}

export function exp(x: v128): v128 {
  return expLess(clamp(x, splat(-88), splat(89)), 0);
}

export function expm1(x: v128): v128 {
  return expLess(clamp(x, splat(-88), splat(89)), 1);
}

export function tanh(x: v128): v128 {
  const grown = expLess(clamp(add(x, x), splat(-20), splat(20)), 1);
  return f32x4.div(grown, add(grown, splat(2)));
}

export function sigmoid(x: v128): v128 {
  return f32x4.div(splat(1), add(splat(1), exp(f32x4.neg(x))));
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
