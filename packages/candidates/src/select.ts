import type { Curriculum } from "./curriculum.ts";
import type { LearnerState } from "./learner.ts";
import { type CandidateRules, candidateRules } from "./rules.ts";
import { Screening } from "./screening.ts";
import { bestNeeded, bestOthers } from "./search.ts";

/**
 * - `learning`: the candidates pass every rule.
 * - `relaxed`: none did, so the rules on difficulty, quality and exposure gave way.
 * - `review`: no open item leads to the goal, so the candidates are other open items.
 * - `complete`: the goal is met; the candidates, if any, are for review.
 * - `blocked`: every item is locked or not allowed, and there are no candidates.
 */
export type CandidateStatus = "learning" | "relaxed" | "review" | "complete" | "blocked";

/** What a learner may be given next. */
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
  const strict = bestNeeded(screening, { relaxed: false });
  const status = strict.items.length > 0 ? "learning" : "relaxed";
  const best = status === "learning" ? strict : bestNeeded(screening, { relaxed: true });
  if (best.items.length === 0) return fallBack(screening);
  if (rules.reviewPlaces === 0) return { status, items: best.items, scores: best.scores };
  const review = bestOthers(screening, { limit: rules.reviewPlaces, masteredOnly: true });
  const places = rules.limit - review.items.length;
  return {
    status,
    items: [...best.items.slice(0, places), ...review.items],
    scores: [...best.scores.slice(0, places), ...review.scores],
  };
}

/** Where no open item leads to the goal: mastered items or, failing those, any that are open. */
function fallBack(screening: Screening): Candidates {
  const { limit } = screening.rules;
  const review = bestOthers(screening, { limit, masteredOnly: true });
  const { items, scores } =
    review.items.length > 0 ? review : bestOthers(screening, { limit, masteredOnly: false });
  const unmet = items.length > 0 ? "review" : "blocked";
  return { status: screening.complete ? "complete" : unmet, items, scores };
}
