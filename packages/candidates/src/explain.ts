import { checkNumber } from "@lp/core";
import type { Curriculum } from "./curriculum.ts";
import type { LearnerState } from "./learner.ts";
import { listAt } from "./lists.ts";
import { type CandidateRules, candidateRules } from "./rules.ts";
import { Screening, type SoftRule } from "./screening.ts";
import { selectCandidates } from "./select.ts";

/**
 * An item is kept as `needed`, `review` or `fallback`, and excluded for any other cause.
 * `outranked` means that it passed every rule but scored too low.
 */
export type Cause =
  | "needed"
  | "review"
  | "fallback"
  | "not-allowed"
  | "locked"
  | "mastered"
  | "off-goal"
  | SoftRule
  | "outranked";

export interface Reason {
  /** The item's id. */
  item: string;
  kept: boolean;
  cause: Cause;
  /** The skill that the cause concerns: for `locked`, the missing prerequisite. */
  skill?: string;
  /** One sentence of plain text. */
  text: string;
  /** Eq. 15. */
  score: number;
}

/** Says why {@link selectCandidates} keeps or excludes each of `items` (default: those it keeps). */
export function explainCandidates(
  curriculum: Curriculum,
  learner: LearnerState,
  options?: Partial<CandidateRules>,
  items?: Iterable<number>,
): Reason[] {
  const rules = candidateRules(options);
  const chosen = new Set(selectCandidates(curriculum, learner, rules).items);
  const screening = new Screening(curriculum, learner, rules);
  return Array.from(items ?? chosen, (item) => {
    checkNumber("item", item, { integer: true, min: 0, below: curriculum.items.length });
    const kept = chosen.has(item);
    const [cause, skill, text] = judge(screening, item, kept);
    const { id } = curriculum.items[item];
    const name = curriculum.graph.skills[skill];
    return { item: id, kept, cause, skill: name, text, score: screening.score(item) };
  });
}

const percent = (share: number): string => `${Math.round(100 * share)}%`;

function judge(
  screening: Screening,
  item: number,
  kept: boolean,
): [cause: Cause, skill: number, text: string] {
  const { curriculum, learner, rules, leadsTo } = screening;
  const names = curriculum.graph.skills;
  const level = (skill: number, most = 1): string =>
    `${names[skill]} (mastery ${percent(Math.min(most, learner.mastery[skill]))})`;

  if (!screening.allows(item)) return ["not-allowed", -1, "It is not among the allowed items."];
  const lock = screening.lock(item);
  if (lock >= 0) {
    // Rounding must not show a prerequisite as having reached the threshold that it misses.
    const short = level(lock, Math.max(0, rules.unlockAt - 0.01));
    return ["locked", lock, `It is locked until ${short} reaches ${percent(rules.unlockAt)}.`];
  }

  const skill = screening.neededSkill(item);
  if (skill < 0) {
    const [weakest = -1] = listAt(curriculum.itemSkills, item).toSorted(
      (a, b) => learner.mastery[a] - learner.mastery[b],
    );
    if (learner.mastery[weakest] >= rules.masteredAt) {
      return kept
        ? ["review", weakest, `It reviews ${level(weakest)}.`]
        : ["mastered", weakest, `It teaches ${level(weakest)}, which is already mastered.`];
    }
    if (kept) return ["fallback", weakest, "It is open, and no open item leads to the goal."];
    const subject =
      weakest < 0 ? "no listed skill" : `${names[weakest]}, which the goal does not need`;
    return ["off-goal", weakest, `It teaches ${subject}.`];
  }

  const broken = screening.brokenRule(item);
  const faults: Record<SoftRule, string> = {
    difficulty: `is too ${screening.gap(item) > 0 ? "easy" : "hard"} for now`,
    quality: "is poorly rated or seldom completed",
    exposure: `has been shown ${screening.exposures(item)} times`,
  };
  if (!kept) {
    return broken
      ? [broken, skill, `It ${faults[broken]}.`]
      : ["outranked", skill, "It is suitable, but others fit better."];
  }
  let purpose = "which is not yet mastered";
  if (learner.goal?.includes(skill)) purpose = "which is part of the goal";
  else if (leadsTo[skill] !== skill) purpose = `which comes before ${names[leadsTo[skill]]}`;
  const caveat = broken ? `; it ${faults[broken]}, but nothing open fits better` : "";
  return ["needed", skill, `It teaches ${level(skill)}, ${purpose}${caveat}.`];
}
