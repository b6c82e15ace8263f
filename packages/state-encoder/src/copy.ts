/** A copy of `map`, whose values are copies too. They must be flat. */
export function copyEntries<Key, Value extends object>(map: Map<Key, Value>): Map<Key, Value> {
  const copy = new Map<Key, Value>();
  for (const [key, value] of map) copy.set(key, { ...value });
  return copy;
}
