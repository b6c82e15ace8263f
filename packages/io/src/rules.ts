/** What a column of numbers may hold. */
export interface NumberRule {
  /** As in "a number in (0, 1]". */
  expected: string;
  remedy: string;
  min?: number;
  max?: number;
  whole?: boolean;
  /** Whether every row must have a value. Otherwise a missing one is `NaN`. */
  required?: boolean;
  /** Reads lower-case text that is no plain number, or returns `undefined`. */
  parse?: (text: string) => number | undefined;
}

/** A parser that looks words up. */
export function words(
  meanings: Readonly<Record<string, number>>,
): (text: string) => number | undefined {
  const lookUp = new Map(Object.entries(meanings));
  return (text) => lookUp.get(text);
}

export const yesOrNo = { true: 1, false: 0, yes: 1, no: 0, t: 1, f: 0, y: 1, n: 0 } as const;

export const share = { min: 0, max: 1 } as const;

export const anyNumber: NumberRule = {
  expected: "a number",
  remedy: "Correct the cell, or leave it empty",
};

export const requiredNumber: NumberRule = {
  expected: "a finite number",
  remedy: "Give every row a number in this column",
  required: true,
  parse: words({ true: 1, false: 0 }),
};

export const flag: NumberRule = {
  expected: "1 or 0",
  remedy: "Give every row 1 for yes or 0 for no",
  required: true,
  ...share,
  whole: true,
  parse: words(yesOrNo),
};

export const probability: NumberRule = {
  expected: "a probability from 0 to 1",
  remedy: "Give the policy's probability of each action, not its score",
  required: true,
  ...share,
};

export const propensity: NumberRule = {
  expected: "a number in (0, 1]",
  remedy:
    "Log the probability that the policy gave the action it took, not its score; or pass --map propensity= to have it estimated",
  min: Number.MIN_VALUE,
  max: 1,
};

/** Seconds in an ISO 8601 duration such as PT1M30S, or in hours:minutes:seconds. */
export function parseDuration(text: string): number | undefined {
  const part = (unit: string): string => `(?:(\\d+(?:\\.\\d+)?)${unit})?`;
  // Years and months have no fixed length, so they are taken only where they are zero.
  const iso = `^p(?=.*\\d)(?:0+y)?(?:0+m)?${part("w")}${part("d")}(?:t${part("h")}${part("m")}${part("s")})?$`;
  const match =
    new RegExp(iso).exec(text.replace(",", ".")) ??
    /^()(?:(\d+) days? )?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$/.exec(text);
  return match
    ? [604_800, 86_400, 3600, 60, 1].reduce(
        (sum, unit, index) => sum + unit * Number(match[index + 1] ?? 0),
        0,
      )
    : undefined;
}
