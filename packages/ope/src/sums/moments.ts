import type { Table } from "./table.ts";

/**
 * For each horizon from 1, the ESS and the skewness of the weights' mean that each step's own ratios
 * predict, were steps independent. The weights in a log understate both risks, because the rare
 * large ones that cause them are usually missing from it.
 */
export function expectedMoments({ slots }: Table): { ess: number; skew: number }[] {
  const episodes = slots[1].count;
  const ceiling = 1e100;
  const running = { square: 1, cube: 1 };
  const ended = { squares: 0, cubes: 0 };
  return slots.slice(1).map(({ count, ratios, ratioSquares, ratioCubes }, time) => {
    if (ratioSquares > 0) {
      const mean = ratios / count;
      running.square = Math.min(ceiling, (running.square * ratioSquares) / count / mean ** 2);
      running.cube = Math.min(ceiling ** 2, (running.cube * ratioCubes) / count / mean ** 3 || 1);
    }
    const squares = ended.squares + count * running.square;
    const cubes = ended.cubes + count * running.cube;
    const ending = count - (slots[time + 2]?.count ?? 0);
    ended.squares += ending * running.square;
    ended.cubes += ending * running.cube;
    return { ess: episodes ** 2 / squares, skew: cubes / squares ** 1.5 };
  });
}
