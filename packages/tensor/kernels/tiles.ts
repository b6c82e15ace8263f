// The innermost loops of a matrix product. Each adds its terms in the order of the shared axis,
// so a result never depends on which loop made it, or on how the work was divided.
import { entriesAt, entryOffsets, rowEndsAt, scratch, shufflesAt } from "./scratch";
import { lanesWithin, mulAdd, splat } from "./vector";

function resume(from: usize, fresh: bool): v128 {
  return fresh ? splat(0) : v128.load(from);
}

/** sums[2, 4 × vectors] += a[2, depth] · b[depth, 4 × vectors], for 3 or 4 vectors. */
function wideTile(
  vectors: i32,
  sums: usize,
  sumStride: usize,
  fresh: bool,
  a: usize,
  aStride: usize,
  depthBytes: usize,
  b: usize,
  bStride: usize,
): void {
  const below = sums + sumStride;
  let s0 = resume(sums, fresh);
  let s1 = resume(sums + 16, fresh);
  let s2 = resume(sums + 32, fresh);
  let s3 = resume(sums + 48, fresh);
  let t0 = resume(below, fresh);
  let t1 = resume(below + 16, fresh);
  let t2 = resume(below + 32, fresh);
  let t3 = resume(below + 48, fresh);
  const end = a + depthBytes;
  do {
    const b0 = v128.load(b);
    const b1 = v128.load(b, 16);
    const b2 = v128.load(b, 32);
    const b3 = vectors > 3 ? v128.load(b, 48) : b2;
    const upper = v128.load32_splat(a);
    s0 = mulAdd(upper, b0, s0);
    s1 = mulAdd(upper, b1, s1);
    s2 = mulAdd(upper, b2, s2);
    if (vectors > 3) s3 = mulAdd(upper, b3, s3);
    const lower = v128.load32_splat(a + aStride);
    t0 = mulAdd(lower, b0, t0);
    t1 = mulAdd(lower, b1, t1);
    t2 = mulAdd(lower, b2, t2);
    if (vectors > 3) t3 = mulAdd(lower, b3, t3);
    a += 4;
    b += bStride;
  } while (a < end);
  v128.store(sums, s0);
  v128.store(sums, s1, 16);
  v128.store(sums, s2, 32);
  v128.store(sums, s3, 48);
  v128.store(below, t0);
  v128.store(below, t1, 16);
  v128.store(below, t2, 32);
  v128.store(below, t3, 48);
}

/** sums[4, 4] += a[4, depth] · b[depth, 4], for the last few columns. */
function narrowTile(
  sums: usize,
  sumStride: usize,
  fresh: bool,
  a: usize,
  aStride: usize,
  depthBytes: usize,
  b: usize,
  bStride: usize,
): void {
  let s0 = resume(sums, fresh);
  let s1 = resume(sums + sumStride, fresh);
  let s2 = resume(sums + 2 * sumStride, fresh);
  let s3 = resume(sums + 3 * sumStride, fresh);
  const end = a + depthBytes;
  do {
    const row = v128.load(b);
    s0 = mulAdd(v128.load32_splat(a), row, s0);
    s1 = mulAdd(v128.load32_splat(a + aStride), row, s1);
    s2 = mulAdd(v128.load32_splat(a + 2 * aStride), row, s2);
    s3 = mulAdd(v128.load32_splat(a + 3 * aStride), row, s3);
    a += 4;
    b += bStride;
  } while (a < end);
  v128.store(sums, s0);
  v128.store(sums + sumStride, s1);
  v128.store(sums + 2 * sumStride, s2);
  v128.store(sums + 3 * sumStride, s3);
}

/** sums[rows, columns] += a[rows, depth] · b[depth, columns], within one panel. */
export function densePanel(
  sums: usize,
  sumStride: usize,
  fresh: bool,
  a: usize,
  aStride: usize,
  rows: u32,
  depthBytes: usize,
  b: usize,
  bStride: usize,
  columns: u32,
): void {
  const wideBytes: usize = ((columns + 7) & ~15) << 2;
  for (let row: u32 = 0; row < rows; row += 2) {
    const upper = a + row * aStride;
    const toLower = row + 1 < rows ? aStride : 0;
    for (let at: usize = 0; at < wideBytes; at += 64) {
      const to = sums + row * sumStride + at;
      if (at + 48 < columns << 2)
        inline.always(
          wideTile(4, to, sumStride, fresh, upper, toLower, depthBytes, b + at, bStride),
        );
      else
        inline.always(
          wideTile(3, to, sumStride, fresh, upper, toLower, depthBytes, b + at, bStride),
        );
    }
  }
  for (let at = wideBytes; at < columns << 2; at += 16) {
    // Rows that do not fill a tile go one by one, with a stride of 0.
    for (let row: u32 = 0; row < rows; ) {
      const whole = row + 4 <= rows;
      narrowTile(
        sums + row * sumStride + at,
        whole ? sumStride : 0,
        fresh,
        a + row * aStride,
        whole ? aStride : 0,
        depthBytes,
        b + at,
        bStride,
      );
      row += whole ? 4 : 1;
    }
  }
}

export function nonZeroFlags(values: v128, bytesLeft: usize): i32 {
  const nonZero = f32x4.ne(values, splat(0));
  return i32x4.bitmask(bytesLeft >= 16 ? nonZero : v128.and(nonZero, lanesWithin(bytesLeft)));
}

/** Lists the non-zero entries of each row of `a`, with the offsets of the rows of b that they scale. */
export function listEntries(
  a: usize,
  aStride: usize,
  rows: u32,
  depthBytes: usize,
  bStride: usize,
): void {
  const base = scratch;
  const firstOffsets = i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(i32(bStride)));
  const advance = i32x4.splat(i32(4 * bStride));
  let entry = base + entriesAt;
  for (let row: u32 = 0; row < rows; row++, a += aStride) {
    let offsets = firstOffsets;
    for (let at: usize = 0; at < depthBytes; at += 16) {
      const values = v128.load(a + at);
      const flags = nonZeroFlags(values, depthBytes - at);
      const shuffle = v128.load(base + (flags << 4), shufflesAt);
      v128.store(entry, i8x16.swizzle(values, shuffle));
      v128.store(entry, i8x16.swizzle(offsets, shuffle), entryOffsets);
      entry += popcnt(flags) << 2;
      offsets = i32x4.add(offsets, advance);
    }
    store<usize>(base + (row << 2), entry, rowEndsAt);
  }
}

/** sums[rows, 32] += (the listed entries) · b[depth, 32]. After a ReLU, this skips half the work. */
export function sparsePanel(sums: usize, sumStride: usize, fresh: bool, rows: u32, b: usize): void {
  let entry = scratch + entriesAt;
  for (let row: u32 = 0; row < rows; row++, sums += sumStride) {
    let s0 = resume(sums, fresh);
    let s1 = resume(sums + 16, fresh);
    let s2 = resume(sums + 32, fresh);
    let s3 = resume(sums + 48, fresh);
    let s4 = resume(sums + 64, fresh);
    let s5 = resume(sums + 80, fresh);
    let s6 = resume(sums + 96, fresh);
    let s7 = resume(sums + 112, fresh);
    const end = load<usize>(scratch + (row << 2), rowEndsAt);
    for (; entry < end; entry += 4) {
      const value = v128.load32_splat(entry);
      const from = b + load<usize>(entry, entryOffsets);
      s0 = mulAdd(value, v128.load(from), s0);
      s1 = mulAdd(value, v128.load(from, 16), s1);
      s2 = mulAdd(value, v128.load(from, 32), s2);
      s3 = mulAdd(value, v128.load(from, 48), s3);
      // Never taken. Without a branch here, V8 starts all eight loads first and runs out of registers.
      if (from === 0) break;
      s4 = mulAdd(value, v128.load(from, 64), s4);
      s5 = mulAdd(value, v128.load(from, 80), s5);
      s6 = mulAdd(value, v128.load(from, 96), s6);
      s7 = mulAdd(value, v128.load(from, 112), s7);
    }
    v128.store(sums, s0);
    v128.store(sums, s1, 16);
    v128.store(sums, s2, 32);
    v128.store(sums, s3, 48);
    v128.store(sums, s4, 64);
    v128.store(sums, s5, 80);
    v128.store(sums, s6, 96);
    v128.store(sums, s7, 112);
  }
}
