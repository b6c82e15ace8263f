// Reductions over the middle axis of [outer, length, inner].
import { Reduction } from "../src/simd/codes";
import { add, clear, lanesWithin, maxLanes, mul, splat, storeUpTo, sumLanes } from "./vector";

@unmanaged
export class ReduceJob {
  reduction: Reduction;
  out: usize;
  x: usize;
  outer: u32;
  length: u32;
  inner: u32;
  /** A task takes this many of `outer`, and this many of `inner`. */
  taskOuter: u32;
  taskInner: u32;
  /** Sums are multiplied by this, to make means. */
  scale: f32;
}

/** Short runs are summed in single precision and their totals in double, to keep long sums exact. */
function sumRun(x: usize, bytes: usize): f64 {
  let total: f64 = 0;
  let at: usize = 0;
  for (; at + 64 <= bytes; at += 64) {
    const first = add(v128.load(x + at), v128.load(x + at, 16));
    total += sumLanes(add(first, add(v128.load(x + at, 32), v128.load(x + at, 48))));
  }
  let rest = splat(0);
  for (; at < bytes; at += 16)
    rest = add(rest, v128.and(v128.load(x + at), lanesWithin(bytes - at)));
  return total + sumLanes(rest);
}

/** The largest of `sign` × x, times `sign`. */
function extremeOfRun(x: usize, bytes: usize, sign: f32): f32 {
  let best = splat(-Infinity);
  for (let at: usize = 0; at < bytes; at += 16) {
    const values = mul(v128.load(x + at), splat(sign));
    best = f32x4.max(best, v128.bitselect(values, best, lanesWithin(bytes - at)));
  }
  return maxLanes(best) * sign;
}

function argMax(x: usize, length: u32, stride: usize): u32 {
  let best = v128.load32_splat(x);
  let chosen = i32x4.splat(0);
  // Vector instructions choose without a branch, which here would often be mispredicted.
  for (let index: u32 = 1; index < length; index++) {
    const value = v128.load32_splat(x + index * stride);
    chosen = v128.bitselect(i32x4.splat(index), chosen, f32x4.gt(value, best));
    best = f32x4.pmax(best, value);
  }
  return i32x4.extract_lane(chosen, 0);
}

function sumColumns(
  out: usize,
  x: usize,
  length: u32,
  stride: usize,
  bytes: usize,
  scale: f32,
): void {
  clear(out, bytes);
  // Sixteen rows at a time, which both streams through memory and limits rounding.
  for (let first: u32 = 0; first < length; first += 16) {
    const start = x + first * stride;
    const span = min(16, length - first) * stride;
    for (let at: usize = 0; at < bytes; at += 32) {
      let left = splat(0);
      let right = left;
      for (let row: usize = 0; row < span; row += stride) {
        left = add(left, v128.load(start + at + row));
        right = add(right, v128.load(start + at + row, 16));
      }
      storeUpTo(out + at, add(v128.load(out + at), mul(left, splat(scale))), bytes - at);
      if (at + 16 >= bytes) break;
      storeUpTo(
        out + at + 16,
        add(v128.load(out + at, 16), mul(right, splat(scale))),
        bytes - at - 16,
      );
    }
  }
}

function extremeOfColumns(
  out: usize,
  x: usize,
  length: u32,
  stride: usize,
  bytes: usize,
  sign: f32,
): void {
  for (let at: usize = 0; at < bytes; at += 16) {
    let best = splat(-Infinity);
    for (let row: u32 = 0; row < length; row++) {
      best = f32x4.max(best, mul(v128.load(x + at + row * stride), splat(sign)));
    }
    storeUpTo(out + at, mul(best, splat(sign)), bytes - at);
  }
}

export function reduce(job: ReduceJob, task: u32): void {
  const innerTasks = (job.inner + job.taskInner - 1) / job.taskInner;
  const firstOuter = (task / innerTasks) * job.taskOuter;
  const firstInner = (task % innerTasks) * job.taskInner;
  const bytes: usize = min(job.taskInner, job.inner - firstInner) << 2;
  const length = job.length;
  const stride: usize = job.inner << 2;
  const sign: f32 = job.reduction === Reduction.Min ? -1 : 1;
  for (let outer = firstOuter; outer < min(firstOuter + job.taskOuter, job.outer); outer++) {
    const x = job.x + outer * length * stride + (firstInner << 2);
    const out = job.out + outer * stride + (firstInner << 2);
    if (job.reduction === Reduction.ArgMax) {
      for (let at: usize = 0; at < bytes; at += 4)
        store<u32>(out + at, argMax(x + at, length, stride));
    } else if (job.reduction === Reduction.Sum) {
      if (stride === 4) store<f32>(out, f32(sumRun(x, length << 2) * job.scale));
      else sumColumns(out, x, length, stride, bytes, job.scale);
    } else if (stride === 4) store<f32>(out, extremeOfRun(x, length << 2, sign));
    else extremeOfColumns(out, x, length, stride, bytes, sign);
  }
}
