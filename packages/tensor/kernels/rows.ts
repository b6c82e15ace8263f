// Work on chosen rows of a table. An index outside the table stands for a row of zeros.
import { addScaled, clear, copy, lanesWithin, mul, mulAdd, splat, sumLanes } from "./vector";

@unmanaged
export class RowsJob {
  /** [tableRows, width] */
  table: usize;
  /** [bags, bagSize] */
  indices: usize;
  /** [bags, bagSize]: a number for each index. As an input, 0 stands for all ones. */
  weights: usize;
  /** [bags, width]: a row for each bag. */
  vectors: usize;
  tableRows: u32;
  bags: u32;
  bagSize: u32;
  /** The size of one row. */
  bytes: usize;
  taskRows: u32;
}

function indexAt(job: RowsJob, entry: u32): u32 {
  return load<u32>(job.indices + (entry << 2));
}

function weightAt(job: RowsJob, entry: u32): f32 {
  return job.weights ? load<f32>(job.weights + (entry << 2)) : 1;
}

function endOfBags(job: RowsJob, task: u32): u32 {
  return min((task + 1) * job.taskRows, job.bags);
}

/** Writes `vectors`, bit for bit, so that it serves integers too. */
export function gatherRows(job: RowsJob, task: u32): void {
  const bytes = job.bytes;
  for (let bag = task * job.taskRows; bag < endOfBags(job, task); bag++) {
    const index = indexAt(job, bag);
    if (index < job.tableRows) copy(job.vectors + bag * bytes, job.table + index * bytes, bytes);
    else clear(job.vectors + bag * bytes, bytes);
  }
}

/** Writes `vectors`. */
export function sumRows(job: RowsJob, task: u32): void {
  const bytes = job.bytes;
  for (let bag = task * job.taskRows; bag < endOfBags(job, task); bag++) {
    clear(job.vectors + bag * bytes, bytes);
    for (let entry = bag * job.bagSize; entry < (bag + 1) * job.bagSize; entry++) {
      const index = indexAt(job, entry);
      const weight = weightAt(job, entry);
      if (index >= job.tableRows || weight === 0) continue;
      addScaled(job.vectors + bag * bytes, job.table + index * bytes, weight, bytes);
    }
  }
}

function dot(a: usize, b: usize, bytes: usize): f32 {
  let sum = splat(0);
  let at: usize = 0;
  for (; at + 16 <= bytes; at += 16) sum = mulAdd(v128.load(a + at), v128.load(b + at), sum);
  const last = v128.and(mul(v128.load(a + at), v128.load(b + at)), lanesWithin(bytes - at));
  return sumLanes(f32x4.add(sum, last));
}

/** Writes `weights`. */
export function dotRows(job: RowsJob, task: u32): void {
  const bytes = job.bytes;
  for (let bag = task * job.taskRows; bag < endOfBags(job, task); bag++) {
    for (let entry = bag * job.bagSize; entry < (bag + 1) * job.bagSize; entry++) {
      const index = indexAt(job, entry);
      const inside = index < job.tableRows;
      store<f32>(
        job.weights + (entry << 2),
        inside ? dot(job.table + index * bytes, job.vectors + bag * bytes, bytes) : 0,
      );
    }
  }
}

/** Writes `table`. A task owns a range of its rows, so each is summed in one order. */
export function scatterRows(job: RowsJob, task: u32): void {
  const bytes = job.bytes;
  const first = task * job.taskRows;
  const rows = min(job.taskRows, job.tableRows - first);
  clear(job.table + first * bytes, rows * bytes);
  for (let bag: u32 = 0; bag < job.bags; bag++) {
    for (let entry = bag * job.bagSize; entry < (bag + 1) * job.bagSize; entry++) {
      const index = indexAt(job, entry);
      const weight = weightAt(job, entry);
      if (index - first >= rows || weight === 0) continue;
      addScaled(job.table + index * bytes, job.vectors + bag * bytes, weight, bytes);
    }
  }
}
