import { checkNumber } from "@lp/core";

/**
 * Eq. 16: (K' − K)ᵀm / ‖m‖₁, the mean change in mastery over the skills that an item covers.
 * It is 0 for an item with none. `before` and `after` are `[skills]`; `covered` indexes them.
 */
export function masteryGain(
  before: ArrayLike<number>,
  after: ArrayLike<number>,
  covered: ArrayLike<number>,
): number {
  let sum = 0;
  for (let at = 0; at < covered.length; at++) sum += after[covered[at]] - before[covered[at]];
  return covered.length > 0 ? checkNumber("The change in mastery", sum) / covered.length : 0;
}

/** What {@link learningLoad} reads. */
export interface LoadSignals {
  /** Where it is missing, the usual time is assumed. */
  timeOnTask?: number;
  /** The usual time for an item, in the same unit. */
  usualTime: number;
  /** Wrong answers in a row, including this one. */
  errorsInRow: number;
}

/**
 * The load l of Table 4, from 0 to 1: the mean of t / (t + usual time) and e / (e + 2), where e
 * counts errors in a row. Both saturate, so a tab left open overnight cannot swamp the reward.
 */
export function learningLoad({ timeOnTask, usualTime, errorsInRow }: LoadSignals): number {
  checkNumber("usualTime", usualTime, { above: 0 });
  const time = timeOnTask !== undefined && timeOnTask >= 0 ? timeOnTask : usualTime;
  return (1 - usualTime / (time + usualTime) + errorsInRow / (errorsInRow + 2)) / 2;
}
