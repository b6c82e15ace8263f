import type { Curriculum } from "./curriculum.ts";
import type { Lists } from "./lists.ts";

/**
 * The learnability of a skill, eq. 14: χ_k = Π_a [1 − D_ak (1 − p_a)], which is the product of
 * its prerequisites' mastery.
 */
export function learnability(
  { requirements: { offsets, values } }: Curriculum,
  mastery: ArrayLike<number>,
  skill: number,
): number {
  let product = 1;
  for (let at = offsets[skill]; at < offsets[skill + 1]; at++) product *= mastery[values[at]];
  return product;
}

/** The mean mastery of an item's skills: p_k(i). For an item with none, 0.5. */
export function itemMastery(
  curriculum: Curriculum,
  mastery: ArrayLike<number>,
  item: number,
): number {
  return meanMastery(curriculum.itemSkills, mastery, item);
}

/** The mean mastery of the skills in one row of a list. For none, 0.5. */
export function meanMastery(
  { offsets, values }: Lists,
  mastery: ArrayLike<number>,
  row: number,
): number {
  const count = offsets[row + 1] - offsets[row];
  let sum = 0;
  for (let at = offsets[row]; at < offsets[row + 1]; at++) sum += mastery[values[at]];
  return count > 0 ? sum / count : 0.5;
}

/** The learnability of an item's least learnable skill: χ_k(i). */
export function itemLearnability(
  curriculum: Curriculum,
  mastery: ArrayLike<number>,
  item: number,
): number {
  const { offsets, values } = curriculum.itemSkills;
  let lowest = 1;
  for (let at = offsets[item]; at < offsets[item + 1]; at++) {
    lowest = Math.min(lowest, learnability(curriculum, mastery, values[at]));
  }
  return lowest;
}

/** Scales a count of exposures to [0, 1): o = n / (n + 1). */
export function exposureIntensity(count: number): number {
  return count / (count + 1);
}

/**
 * D between two items (eq. 17): 1 where `item` shares a skill with `previous` or has one of its
 * skills as a direct prerequisite, and otherwise 0. It is 0 at the first step, where `previous` is −1.
 */
export function coherence(curriculum: Curriculum, previous: number, item: number): number {
  if (previous < 0) return 0;
  const { offsets, values } = curriculum.itemSkills;
  const required = curriculum.requirements;
  for (let from = offsets[previous]; from < offsets[previous + 1]; from++) {
    for (let to = offsets[item]; to < offsets[item + 1]; to++) {
      const skill = values[to];
      if (values[from] === skill) return 1;
      for (let at = required.offsets[skill]; at < required.offsets[skill + 1]; at++) {
        if (required.values[at] === values[from]) return 1;
      }
    }
  }
  return 0;
}
