/**
 * Hashes text to an unsigned 32-bit integer: FNV-1a over UTF-16 code units, then MurmurHash3's
 * finalizer. Splits, buckets and rollout shares rest on these values, so they must never change.
 */
export function hashText(text: string, salt = 0): number {
  let hash = 0x811c9dc5 ^ avalanche(salt);
  for (let index = 0; index < text.length; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  }
  return avalanche(hash) >>> 0;
}

/** A fixed number in [0, 1) for `text`. Different `purpose`s give unrelated numbers. */
export function hashFraction(text: string, purpose: string): number {
  return hashText(text, hashText(purpose)) / 2 ** 32;
}

function avalanche(value: number): number {
  let mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return mixed ^ (mixed >>> 16);
}
