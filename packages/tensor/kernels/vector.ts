// Functions of four floats at once. Kernels may read a little past the end of an array, as the
// heap leaves room for that, but never write there.

export function splat(value: f32): v128 {
  return f32x4.splat(value);
}

export function add(a: v128, b: v128): v128 {
  return f32x4.add(a, b);
}

export function sub(a: v128, b: v128): v128 {
  return f32x4.sub(a, b);
}

export function mul(a: v128, b: v128): v128 {
  return f32x4.mul(a, b);
}

/** a × b + c, rounded twice, so that every processor gives the same bits. */
export function mulAdd(a: v128, b: v128, c: v128): v128 {
  return add(c, mul(a, b));
}

/** Stores as much of `value` as fits in the `bytes` that are left. */
export function storeUpTo(to: usize, value: v128, bytes: usize): void {
  if (bytes >= 16) v128.store(to, value);
  else if (bytes === 4) v128.store32_lane(to, value, 0);
  else {
    v128.store64_lane(to, value, 0);
    if (bytes === 12) v128.store32_lane(to, value, 2, 8);
  }
}

/** All ones in the lanes that lie within the `bytes` that are left. */
export function lanesWithin(bytes: usize): v128 {
  return i32x4.lt_s(i32x4(0, 4, 8, 12), i32x4.splat(i32(bytes)));
}

export function sumLanes(x: v128): f32 {
  const pairs = add(x, v128.shuffle<f32>(x, x, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

export function maxLanes(x: v128): f32 {
  const pairs = f32x4.max(x, v128.shuffle<f32>(x, x, 2, 3, 0, 1));
  return f32x4.extract_lane(f32x4.max(pairs, v128.shuffle<f32>(x, pairs, 5, 5, 5, 5)), 0);
}

/** NaN stays NaN, so that a diverging run is noticed. */
export function clamp(x: v128, low: v128, high: v128): v128 {
  return f32x4.pmin(f32x4.pmax(x, low), high);
}

/** to[…] += weight × from[…] */
export function addScaled(to: usize, from: usize, weight: f32, bytes: usize): void {
  const scale = splat(weight);
  for (let at: usize = 0; at < bytes; at += 16) {
    storeUpTo(to + at, mulAdd(scale, v128.load(from + at), v128.load(to + at)), bytes - at);
  }
}

/** Quicker than `memory.copy` on shared memory, which calls out of WebAssembly. */
export function copy(to: usize, from: usize, bytes: usize): void {
  let at: usize = 0;
  for (; at + 32 <= bytes; at += 32) {
    v128.store(to + at, v128.load(from + at));
    v128.store(to + at, v128.load(from + at, 16), 16);
  }
  for (; at < bytes; at += 16) storeUpTo(to + at, v128.load(from + at), bytes - at);
}

export function clear(to: usize, bytes: usize): void {
  for (let at: usize = 0; at < bytes; at += 16) storeUpTo(to + at, splat(0), bytes - at);
}
