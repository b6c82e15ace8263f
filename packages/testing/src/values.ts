import fc from "fast-check";

/** Identifiers, among them some that careless code mistakes for numbers, markup or properties. */
export function identifier(): fc.Arbitrary<string> {
  return fc.oneof(
    fc.stringMatching(/^[a-z][a-z0-9_]{0,7}$/),
    fc.constantFrom("__proto__", "constructor", "007", "7", "a,b", '"q"', "<b>", "学生"),
  );
}

/** Hundredths from `least` to `most`: evenly spread, where `fc.double` favours tiny magnitudes. */
export function number(least: number, most: number): fc.Arbitrary<number> {
  return fc.integer({ min: 100 * least, max: 100 * most }).map((hundredths) => hundredths / 100);
}

/** `count` probabilities that sum to 1, none of them 0. */
export function probabilities(count: number): fc.Arbitrary<number[]> {
  return fc
    .array(fc.integer({ min: 1, max: 20 }), { minLength: count, maxLength: count })
    .map(normalized);
}

export function normalized(weights: readonly number[]): number[] {
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}

export function values(count: number): fc.Arbitrary<number[]> {
  return fc.array(number(-10, 10), { minLength: count, maxLength: count });
}

export function discount(): fc.Arbitrary<number> {
  return fc.constantFrom(1, 0.95, 0.5);
}
