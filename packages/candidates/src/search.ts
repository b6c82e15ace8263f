import { itemLearnability, learnability, meanMastery } from "./measures.ts";
import type { Screening } from "./screening.ts";
import { placeOf } from "./shelves.ts";
import { Shortlist } from "./shortlist.ts";

/** The best open items that teach a needed skill. Other skills' shelves are never read. */
export function bestNeeded(screening: Screening, { relaxed }: { relaxed: boolean }): Shortlist {
  const { curriculum, learner, rules } = screening;
  const { offsets, values } = curriculum.shelves.bySkill;
  const best = new Shortlist(rules.limit);
  const visited = new Uint8Array(curriculum.shelves.bestRating.length);
  for (const skill of screening.needed) {
    if (learner.withholds?.(skill) || screening.skillLock(skill) >= 0) continue;
    const ceiling = learnability(curriculum, learner.mastery, skill);
    for (let at = offsets[skill]; at < offsets[skill + 1]; at++) {
      const shelf = values[at];
      if (visited[shelf]) continue;
      visited[shelf] = 1;
      if (isPromising(screening, best, shelf, ceiling)) search(screening, best, shelf, relaxed);
    }
  }
  return best;
}

/** The best open items whatever the goal: those with only mastered skills, or any at all. */
export function bestOthers(
  screening: Screening,
  { limit, masteredOnly }: { limit: number; masteredOnly: boolean },
): Shortlist {
  const best = new Shortlist(limit);
  for (let shelf = 0; shelf < screening.curriculum.shelves.bestRating.length; shelf++) {
    if (masteredOnly && !isMastered(screening, shelf)) continue;
    if (isPromising(screening, best, shelf, 1)) search(screening, best, shelf, true);
  }
  return best;
}

function isMastered({ curriculum, learner, rules }: Screening, shelf: number): boolean {
  const { offsets, values } = curriculum.shelves.skills;
  for (let at = offsets[shelf]; at < offsets[shelf + 1]; at++) {
    if (learner.mastery[values[at]] < rules.masteredAt) return false;
  }
  return offsets[shelf + 1] > offsets[shelf];
}

/** Whether anything on a shelf could enter `best`, given that χ is at most `ceiling`. */
function isPromising(
  { curriculum: { shelves }, learner, rules }: Screening,
  best: Shortlist,
  shelf: number,
  ceiling: number,
): boolean {
  const level = meanMastery(shelves.skills, learner.mastery, shelf);
  const harder = placeOf(shelves, shelf, level);
  const leastGap = Math.min(
    harder > shelves.offsets[shelf] ? level - shelves.difficulty[harder - 1] : 1,
    harder < shelves.offsets[shelf + 1] ? shelves.difficulty[harder] - level : 1,
  );
  return best.admits(ceiling * (1 - leastGap) + rules.ratingWeight * shelves.bestRating[shelf]);
}

/** Offers a shelf's items to `best`, outward from the learner's level, while any could enter. */
function search(screening: Screening, best: Shortlist, shelf: number, relaxed: boolean): void {
  const { curriculum, learner, rules } = screening;
  const { shelves } = curriculum;
  const { offsets, values: items } = shelves.stacks;
  const start = shelves.offsets[shelf];
  const end = shelves.offsets[shelf + 1];
  const sample = items[offsets[start]];
  if (screening.isWithheld(sample) || screening.lock(sample) >= 0) return;
  const learnable = itemLearnability(curriculum, learner.mastery, sample);
  const level = meanMastery(shelves.skills, learner.mastery, shelf);
  const bestBonus = rules.ratingWeight * shelves.bestRating[shelf];

  let harder = placeOf(shelves, shelf, level);
  let easier = harder - 1;
  while (easier >= start || harder < end) {
    const below = easier >= start ? level - shelves.difficulty[easier] : Infinity;
    const above = harder < end ? shelves.difficulty[harder] - level : Infinity;
    const gap = Math.min(below, above);
    if (!relaxed && gap > rules.maxDifficultyGap) return;
    const fit = learnable * (1 - gap);
    if (!best.admits(fit + bestBonus)) return;
    const stack = below < above ? easier-- : harder++;
    // Exposure can only lower an item's score from this.
    const bound = fit + rules.ratingWeight * curriculum.rating[items[offsets[stack]]];
    for (let at = offsets[stack]; at < offsets[stack + 1] && best.admits(bound, items[at]); at++) {
      const item = items[at];
      if (!screening.allows(item) || (!relaxed && screening.brokenRule(item))) continue;
      best.offer(item, screening.score(item, learnable));
    }
  }
}
