// Work along rows of choices: masked log-softmax, and picking one entry.
import { exp, log } from "./functions";
import { add, clear, lanesWithin, maxLanes, mul, splat, storeUpTo, sub, sumLanes } from "./vector";

const masked: f32 = -1e30;

@unmanaged
export class ChoicesJob {
  out: usize;
  x: usize;
  /** The mask or the indices, which start again after `guideRows` rows. 0 for no mask. */
  guide: usize;
  /** For the gradient of log-softmax, its output. */
  y: usize;
  rows: u32;
  guideRows: u32;
  /** The size of one row. */
  bytes: usize;
  taskRows: u32;
}

function endOfRows(job: ChoicesJob, task: u32): u32 {
  return min((task + 1) * job.taskRows, job.rows);
}

function maskOf(job: ChoicesJob, row: u32): usize {
  return job.guide ? job.guide + (row % job.guideRows) * job.bytes : 0;
}

function allowedAt(mask: usize, at: usize, bytes: usize): v128 {
  const within = lanesWithin(bytes - at);
  return mask ? v128.and(within, f32x4.ne(v128.load(mask + at), splat(0))) : within;
}

export function logSoftmax(job: ChoicesJob, task: u32): void {
  const bytes = job.bytes;
  for (let row = task * job.taskRows; row < endOfRows(job, task); row++) {
    const x = job.x + row * bytes;
    const mask = maskOf(job, row);
    let peaks = splat(-Infinity);
    for (let at: usize = 0; at < bytes; at += 16) {
      peaks = f32x4.pmax(
        peaks,
        v128.bitselect(v128.load(x + at), peaks, allowedAt(mask, at, bytes)),
      );
    }
    const peak = splat(maxLanes(peaks));
    let sums = splat(0);
    for (let at: usize = 0; at < bytes; at += 16) {
      sums = add(sums, v128.and(exp(sub(v128.load(x + at), peak)), allowedAt(mask, at, bytes)));
    }
    const logSum = log(splat(sumLanes(sums)));
    for (let at: usize = 0; at < bytes; at += 16) {
      const value = sub(sub(v128.load(x + at), peak), logSum);
      storeUpTo(
        job.out + row * bytes + at,
        v128.bitselect(value, splat(masked), allowedAt(mask, at, bytes)),
        bytes - at,
      );
    }
  }
}

/** dy − softmax × Σ dy, over the allowed choices, where `x` holds dy. */
export function logSoftmaxGradient(job: ChoicesJob, task: u32): void {
  const bytes = job.bytes;
  for (let row = task * job.taskRows; row < endOfRows(job, task); row++) {
    const dy = job.x + row * bytes;
    const mask = maskOf(job, row);
    let sums = splat(0);
    for (let at: usize = 0; at < bytes; at += 16) {
      sums = add(sums, v128.and(v128.load(dy + at), allowedAt(mask, at, bytes)));
    }
    const sum = splat(sumLanes(sums));
    for (let at: usize = 0; at < bytes; at += 16) {
      const value = sub(v128.load(dy + at), mul(exp(v128.load(job.y + row * bytes + at)), sum));
      storeUpTo(
        job.out + row * bytes + at,
        v128.and(value, allowedAt(mask, at, bytes)),
        bytes - at,
      );
    }
  }
}

function choiceOf(job: ChoicesJob, row: u32): usize {
  return load<usize>(job.guide + ((row % job.guideRows) << 2));
}

export function pick(job: ChoicesJob, task: u32): void {
  for (let row = task * job.taskRows; row < endOfRows(job, task); row++) {
    const choice = choiceOf(job, row);
    const value = choice < job.bytes >> 2 ? load<u32>(job.x + row * job.bytes + (choice << 2)) : 0;
    store<u32>(job.out + (row << 2), value);
  }
}

export function pickGradient(job: ChoicesJob, task: u32): void {
  const first = task * job.taskRows;
  clear(job.out + first * job.bytes, (endOfRows(job, task) - first) * job.bytes);
  for (let row = first; row < endOfRows(job, task); row++) {
    const choice = choiceOf(job, row);
    if (choice >= job.bytes >> 2) continue;
    store<u32>(job.out + row * job.bytes + (choice << 2), load<u32>(job.x + (row << 2)));
  }
}
