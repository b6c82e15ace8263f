import type { TabularProblem } from "./problem.ts";
import { exactValue } from "./solve.ts";

/**
 * `[cells, actions]`: what the logger adds to each probability on a good day, and subtracts on a
 * bad one. On good days it leans toward its worse actions, which therefore look better than they
 * are. The lean is the largest that keeps every action's odds within a factor of `strength` of
 * its average odds: Γ in the marginal sensitivity model of Tan (2006).
 */
export function confounderShifts(problem: TabularProblem, strength: number): Float64Array {
  const { logger } = problem;
  const actionCount = problem.actions.length;
  const shifts = new Float64Array(logger.length);
  if (strength === 1) return shifts;
  const { q } = exactValue(problem, logger);

  /** The largest move, up or down and as a share of `chance`, that the odds allow. */
  const room = (chance: number): number =>
    Math.min(
      strength / (1 - chance + strength * chance) - 1,
      1 - 1 / (strength * (1 - chance) + chance),
    );

  for (let offset = 0; offset < logger.length; offset += actionCount) {
    const ranked = problem.actions
      .map((_, action) => offset + action)
      .filter((index) => logger[index] > 0)
      .sort((first, second) => q[first] - q[second]);
    if (ranked.length < 2) continue;
    const half = Math.floor(ranked.length / 2);
    const groups = [ranked.slice(0, half), ranked.slice(half)];
    const masses = groups.map((group) => group.reduce((sum, index) => sum + logger[index], 0));
    const moved = Math.min(
      ...groups.flatMap((group, side) => group.map((index) => masses[side] * room(logger[index]))),
    );
    groups.forEach((group, side) => {
      const signed = side === 0 ? moved : -moved;
      for (const index of group) shifts[index] = (signed * logger[index]) / masses[side];
    });
  }
  return shifts;
}
