import { invertLists, type Lists, packLists } from "./lists.ts";

/**
 * Items grouped by their list of skills. Those on one shelf differ only in difficulty, rating and
 * exposure, so a search can pass over a whole shelf at once, or start at the right difficulty.
 */
export interface Shelves {
  /** Each shelf's items, easiest first. */
  items: Lists;
  /** The difficulty of each of `items.values`. */
  difficulty: Float32Array;
  skills: Lists;
  bestRating: Float32Array;
  /** For each skill, the shelves that teach it. */
  bySkill: Lists;
}

export function buildShelves(
  itemSkills: readonly (readonly number[])[],
  skillCount: number,
  { difficulty, rating }: { difficulty: Float32Array; rating: Float32Array },
): Shelves {
  const groups = new Map<string, number[]>();
  itemSkills.forEach((skills, item) => {
    const key = skills.join();
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  });
  const shelves = [...groups.values()];
  const items = packLists(
    shelves.map((shelf) => shelf.sort((a, b) => difficulty[a] - difficulty[b])),
  );
  const skills = packLists(shelves.map(([item]) => itemSkills[item]));
  return {
    items,
    difficulty: Float32Array.from(items.values, (item) => difficulty[item]),
    skills,
    bestRating: Float32Array.from(shelves, (shelf) =>
      shelf.reduce((best, item) => Math.max(best, rating[item]), 0),
    ),
    bySkill: invertLists(skills, skillCount),
  };
}

/** The first place from `start` whose difficulty is at least `level`, or else `end`. */
export function placeOf(
  { difficulty }: Shelves,
  start: number,
  end: number,
  level: number,
): number {
  let low = start;
  let high = end;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (difficulty[middle] < level) low = middle + 1;
    else high = middle;
  }
  return low;
}
