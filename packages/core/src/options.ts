import { OptionError } from "./errors.ts";

/** Limits on a number: `min` and `max` are inclusive, `above` and `below` exclusive. */
export interface NumberRule {
  min?: number;
  above?: number;
  max?: number;
  below?: number;
  integer?: boolean;
}

/** Returns `value` if it is a finite number within `rule`, and otherwise names the option. */
export function checkNumber(name: string, value: number, rule: NumberRule = {}): number {
  const { min = -Infinity, above = -Infinity, max = Infinity, below = Infinity, integer } = rule;
  const rightKind = integer ? Number.isInteger(value) : Number.isFinite(value);
  if (rightKind && value >= min && value > above && value <= max && value < below) return value;
  const limits = [
    min > -Infinity && `at least ${min}`,
    above > -Infinity && `above ${above}`,
    max < Infinity && `at most ${max}`,
    below < Infinity && `below ${below}`,
  ].filter(Boolean);
  const kind = integer ? "a whole number" : "a finite number";
  const expected = limits.length > 0 ? `${kind}, ${limits.join(" and ")}` : kind;
  const received = typeof value === "number" ? value : JSON.stringify(value);
  throw new OptionError(`${name} must be ${expected}; got ${received}.`);
}

/** Fills in `defaults` wherever `options` leaves a key out or sets it to `undefined`. */
export function withDefaults<T extends object>(defaults: T, options: Partial<T> = {}): T {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return { ...defaults, ...Object.fromEntries(given) };
}
