import type { Estimate } from "../result.ts";

/** How far each end of an interval moves out, for a risk that resampling cannot show. */
export interface Allowance {
  below: number | null;
  above: number | null;
}

/** The allowance that turns `plain` into `wide`. */
export function allowanceOf(plain: Estimate, wide: Omit<Estimate, "value">): Allowance {
  return { below: moved(plain.lower, wide.lower, -1), above: moved(wide.upper, plain.upper, -1) };
}

/** The allowance for an estimate that is subtracted. */
export function reversed({ below, above }: Allowance): Allowance {
  return { below: above, above: below };
}

export function widened({ value, lower, upper }: Estimate, { below, above }: Allowance): Estimate {
  return { value, lower: moved(lower, below, -1), upper: moved(upper, above, 1) };
}

function moved(end: number | null, distance: number | null, sign: 1 | -1): number | null {
  return end === null || distance === null ? null : end + sign * distance;
}
