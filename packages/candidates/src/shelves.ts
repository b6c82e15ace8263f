import { invertLists, type Lists, packLists } from "./lists.ts";
import type { ItemScales } from "./resources.ts";

/**
 * Items grouped by their list of skills. Those on one shelf differ only in difficulty, rating and
 * exposure, so a search can pass over a whole shelf at once, or start at the right difficulty.
 * Those alike in both difficulty and rating, as most are in a catalog that is new, form a stack.
 */
export interface Shelves {
  /** Shelf n holds the stacks from `offsets[n]` up to `offsets[n + 1]`, easiest first. */
  offsets: Int32Array;
  /** Of each shelf. */
  skills: Lists;
  bestRating: Float32Array;
  /** Each stack's items, in ascending order, and their difficulty. */
  stacks: Lists;
  difficulty: Float32Array;
  /** For each skill, the shelves that teach it. */
  bySkill: Lists;
}

export function buildShelves(
  itemSkills: readonly (readonly number[])[],
  skillCount: number,
  { difficulty, rating }: ItemScales,
): Shelves {
  const groups = new Map<string, number[]>();
  itemSkills.forEach((skills, item) => {
    const key = skills.join();
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  });
  const shelves = [...groups.values()];
  const compare = (a: number, b: number): number =>
    difficulty[a] - difficulty[b] || rating[a] - rating[b];
  const offsets = new Int32Array(shelves.length + 1);
  const stacks: number[][] = [];
  shelves.forEach((items, shelf) => {
    items.sort(compare).forEach((item, at) => {
      if (at > 0 && compare(items[at - 1], item) === 0) stacks[stacks.length - 1].push(item);
      else stacks.push([item]);
    });
    offsets[shelf + 1] = stacks.length;
  });
  const skills = packLists(shelves.map(([item]) => itemSkills[item]));
  return {
    offsets,
    skills,
    bestRating: Float32Array.from(shelves, (items) =>
      items.reduce((best, item) => Math.max(best, rating[item]), 0),
    ),
    stacks: packLists(stacks),
    difficulty: Float32Array.from(stacks, ([item]) => difficulty[item]),
    bySkill: invertLists(skills, skillCount),
  };
}

/** A shelf's first stack whose difficulty is at least `level`, or else the one after its last. */
export function placeOf({ offsets, difficulty }: Shelves, shelf: number, level: number): number {
  let low = offsets[shelf];
  let high = offsets[shelf + 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (difficulty[middle] < level) low = middle + 1;
    else high = middle;
  }
  return low;
}
