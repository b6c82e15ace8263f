import fc from "fast-check";

/** A named property. `check` rejects with the smallest counterexample that fast-check finds. */
export interface Law {
  name: string;
  check(parameters?: Pick<fc.Parameters, "numRuns" | "seed" | "path">): Promise<void>;
}

export function law<T>(
  name: string,
  input: fc.Arbitrary<T>,
  holds: (value: T) => Promise<void>,
): Law {
  return { name, check: (parameters) => fc.assert(fc.asyncProperty(input, holds), parameters) };
}

export function expectClose(
  found: number | null,
  expected: number | null,
  tolerance: number,
): void {
  const gap = Math.abs((found ?? Number.NaN) - (expected ?? Number.NaN));
  if (gap <= tolerance * Math.max(1, Math.abs(expected ?? 0))) return;
  throw new Error(`Expected ${expected}, but got ${found}.`);
}
