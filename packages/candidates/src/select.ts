import type { Curriculum } from "./curriculum.ts";
import type { LearnerState } from "./learner.ts";
import { type CandidateRules, candidateRules } from "./rules.ts";
import { learnability, Screening } from "./screening.ts";
import { Shortlist } from "./shortlist.ts";

/**
 * - `learning`: the candidates pass every rule.
 * - `relaxed`: none did, so the rules on difficulty, quality and exposure gave way.
 * - `review`: no open item leads to the goal, so the candidates are other open items.
 * - `complete`: the goal is met; the candidates, if any, are for review.
 * - `blocked`: every item is locked or not allowed, and there are no candidates.
 */
export type CandidateStatus = "learning" | "relaxed" | "review" | "complete" | "blocked";

export interface Candidates {
  status: CandidateStatus;
  /** Item numbers, best first, with any reserved review at the end. */
  items: number[];
  /** Eq. 15 for each item. */
  scores: number[];
}

/**
 * Filters a curriculum by the five rules of Table 3, and ranks what is left by eq. 15. Whatever
 * else gives way, an item that is locked or not allowed is never returned.
 *
 * Xu & Yin, doi:10.65102/is20261005, section 3.2.
 */
export function selectCandidates(
  curriculum: Curriculum,
  learner: LearnerState,
  options?: Partial<CandidateRules>,
): Candidates {
  const rules = candidateRules(options);
  const screening = new Screening(curriculum, learner, rules);
  let status: CandidateStatus = "learning";
  let best = bestNeeded(screening, false);
  if (best.items.length === 0) {
    status = "relaxed";
    best = bestNeeded(screening, true);
  }
  if (best.items.length === 0) {
    let { items, scores } = bestOthers(screening, rules.limit, true);
    if (items.length === 0) ({ items, scores } = bestOthers(screening, rules.limit, false));
    const unmet = items.length > 0 ? "review" : "blocked";
    return { status: screening.complete ? "complete" : unmet, items, scores };
  }
  if (rules.reviewPlaces === 0) return { status, items: best.items, scores: best.scores };
  const review = bestOthers(screening, rules.reviewPlaces, true);
  const places = rules.limit - review.items.length;
  return {
    status,
    items: [...best.items.slice(0, places), ...review.items],
    scores: [...best.scores.slice(0, places), ...review.scores],
  };
}

/** Reaches items through the open, needed skills, so that most of a large catalog is never read. */
function bestNeeded(screening: Screening, relaxed: boolean): Shortlist {
  const { curriculum, learner, rules } = screening;
  const { offsets, values } = curriculum.skillItems;
  const best = new Shortlist(rules.limit);
  for (const skill of screening.needed) {
    if (screening.skillLock(skill) >= 0) continue;
    const weight = learnability(curriculum, learner.mastery, skill);
    for (let at = offsets[skill]; at < offsets[skill + 1]; at++) {
      const item = values[at];
      // An item with several needed skills is looked at under the first alone.
      if (screening.neededSkill(item) !== skill) continue;
      const fit = weight * (1 - Math.abs(screening.gap(item)));
      // The item's other skills and its exposures can only lower this bound on its score.
      if (!best.admits(fit + rules.ratingWeight * curriculum.rating[item])) continue;
      if (!screening.allows(item) || screening.lock(item) >= 0) continue;
      if (relaxed || !screening.brokenRule(item)) best.offer(item, screening.score(item));
    }
  }
  return best;
}

/** Open items that the goal does not need: those with only mastered skills, or any at all. */
function bestOthers(screening: Screening, limit: number, masteredOnly: boolean): Shortlist {
  const { curriculum, learner, rules } = screening;
  const { offsets, values } = curriculum.itemSkills;
  const best = new Shortlist(limit);
  for (let item = 0; item < curriculum.items.length; item++) {
    if (masteredOnly) {
      let at = offsets[item];
      while (at < offsets[item + 1] && learner.mastery[values[at]] >= rules.masteredAt) at++;
      if (at < offsets[item + 1] || at === offsets[item]) continue;
    }
    if (screening.allows(item) && screening.lock(item) < 0) best.offer(item, screening.score(item));
  }
  return best;
}
