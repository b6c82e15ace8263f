// Element-wise work over strided views: arithmetic with broadcasting, slices, transposes and tiles.
import { Operation } from "../src/simd/codes";
import { compute } from "./operations";
import { notesAt, scratch } from "./scratch";
import { copy, storeUpTo } from "./vector";

/** A length, and the bytes between neighbours in the output and each input. */
@unmanaged
class Axis {
  length: u32;
  out: usize;
  a: usize;
  b: usize;
  c: usize;
}

/** Followed by at least two axes, innermost first. */
@unmanaged
export class MapJob {
  operation: Operation;
  size: u32;
  taskSize: u32;
  out: usize;
  a: usize;
  b: usize;
  c: usize;
}

function axisOf(job: MapJob, index: i32): Axis {
  return changetype<Axis>(changetype<usize>(job) + offsetof<MapJob>() + index * offsetof<Axis>());
}

/** Some neighbouring rows of the views, or a part of one. It lies in the thread's scratch space. */
@unmanaged
class Patch {
  rows: u32;
  bytes: usize;
  out: usize;
  a: usize;
  b: usize;
  c: usize;
}

/** Four values of an input that either moves on along a row, or repeats. */
function read(from: usize, at: usize, moves: usize): v128 {
  return moves ? v128.load(from + at) : v128.load32_splat(from);
}

function loop(operation: Operation, patch: Patch, along: Axis, across: Axis): void {
  const bytes = patch.bytes;
  const moveA = along.a;
  const moveB = along.b;
  let out = patch.out;
  let a = patch.a;
  let b = patch.b;
  let c = patch.c;
  for (let rows = patch.rows; rows > 0; rows--) {
    for (let at: usize = 0; at < bytes; at += 16) {
      const x = read(a, at, moveA);
      const y = operation >= Operation.Step ? read(b, at, moveB) : x;
      const z = operation >= Operation.Select ? read(c, at, along.c) : x;
      storeUpTo(out + at, inline.always(compute(operation, x, y, z)), bytes - at);
    }
    out += across.out;
    a += across.a;
    b += across.b;
    c += across.c;
  }
}

/** Slices and joins, whose rows are often short. */
function copyRows(patch: Patch, across: Axis): void {
  for (let row: u32 = 0; row < patch.rows; row++) {
    copy(patch.out + row * across.out, patch.a + row * across.a, patch.bytes);
  }
}

/** Only a copy, such as a transpose, has gaps between neighbours. */
function copyWithGaps(patch: Patch, along: Axis, across: Axis): void {
  for (let row: u32 = 0; row < patch.rows; row++) {
    const to = patch.out + row * across.out;
    const from = patch.a + row * across.a;
    for (let at: usize = 0; at < patch.bytes >> 2; at++) {
      store<u32>(to + at * along.out, load<u32>(from + at * along.a));
    }
  }
}

/** The commonest operations each get a loop with no choice left inside it. */
function mapPatch(operation: Operation, patch: Patch, along: Axis, across: Axis): void {
  if (along.a > 4 || along.out > 4) copyWithGaps(patch, along, across);
  else if (operation === Operation.Identity && along.a) copyRows(patch, across);
  else if (operation === Operation.Identity)
    inline.always(loop(Operation.Identity, patch, along, across));
  else if (operation === Operation.Add) inline.always(loop(Operation.Add, patch, along, across));
  else if (operation === Operation.Multiply)
    inline.always(loop(Operation.Multiply, patch, along, across));
  else if (operation === Operation.Sub) inline.always(loop(Operation.Sub, patch, along, across));
  else if (operation === Operation.RealDiv)
    inline.always(loop(Operation.RealDiv, patch, along, across));
  else if (operation === Operation.Square)
    inline.always(loop(Operation.Square, patch, along, across));
  else if (operation === Operation.Tanh) inline.always(loop(Operation.Tanh, patch, along, across));
  else if (operation === Operation.Exp) inline.always(loop(Operation.Exp, patch, along, across));
  else if (operation === Operation.TanhGradient)
    inline.always(loop(Operation.TanhGradient, patch, along, across));
  else if (operation === Operation.ReluGradient)
    inline.always(loop(Operation.ReluGradient, patch, along, across));
  else loop(operation, patch, along, across);
}

function shift(patch: Patch, axis: Axis, steps: u32): void {
  patch.out += steps * axis.out;
  patch.a += steps * axis.a;
  patch.b += steps * axis.b;
  patch.c += steps * axis.c;
}

/** Points `patch` at one column of one row, where rows are counted through all the outer axes. */
function locate(patch: Patch, job: MapJob, row: u32, column: u32): void {
  patch.out = job.out;
  patch.a = job.a;
  patch.b = job.b;
  patch.c = job.c;
  shift(patch, axisOf(job, 0), column);
  for (let index = 1; row > 0; index++) {
    const axis = axisOf(job, index);
    shift(patch, axis, row % axis.length);
    row /= axis.length;
  }
}

export function map(job: MapJob, task: u32): void {
  const along = axisOf(job, 0);
  const across = axisOf(job, 1);
  const patch = changetype<Patch>(scratch + notesAt);
  let done = task * job.taskSize;
  const end = min(done + job.taskSize, job.size);
  while (done < end) {
    const row = done / along.length;
    const column = done - row * along.length;
    const count = min(along.length - column, end - done);
    const rowsLeft = across.length - (row % across.length);
    patch.rows = count < along.length ? 1 : min(rowsLeft, (end - done) / count);
    patch.bytes = count << 2;
    locate(patch, job, row, column);
    mapPatch(job.operation, patch, along, across);
    done += patch.rows * count;
  }
}
