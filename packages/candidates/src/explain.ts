import { checkNumber, percent } from "@lp/core";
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

/** Why one item is, or is not, a candidate. */
export interface Reason {
  /** The item's id. */
  item: string;
  kept: boolean;
  cause: Cause;
  /** The skill that the cause concerns: for `locked`, the missing prerequisite. */
  skill?: string;
  /** A sentence or two of plain text. */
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
  return Array.from(items ?? chosen, (item) => explainItem(screening, item, chosen.has(item)));
}

/**
 * The reason for one item, where it is already known whether selection `kept` it.
 *
 * @param quoted The mastery to put in the text, where the rules acted on a more cautious one.
 */
export function explainItem(
  screening: Screening,
  item: number,
  kept: boolean,
  quoted: ArrayLike<number> = screening.learner.mastery,
): Reason {
  const { items, graph } = screening.curriculum;
  checkNumber("item", item, { integer: true, min: 0, below: items.length });
  const subject = { screening, item, kept, quoted };
  const { cause, skill, text } = closed(subject) ?? needed(subject) ?? unneeded(subject);
  const score = screening.score(item);
  return { item: items[item].id, kept, cause, skill: graph.skills[skill], text, score };
}

interface Subject {
  screening: Screening;
  item: number;
  kept: boolean;
  quoted: ArrayLike<number>;
}

/** `skill` is −1 where the cause concerns none. */
interface Finding {
  cause: Cause;
  skill: number;
  text: string;
}

function closed(subject: Subject): Finding | undefined {
  const { screening, item } = subject;
  if (!screening.allows(item)) {
    return { cause: "not-allowed", skill: -1, text: "It is not among the allowed items." };
  }
  const skill = screening.lock(item);
  if (skill < 0) return undefined;
  const { unlockAt } = screening.rules;
  const condition = isUnproven(subject, skill, unlockAt)
    ? `this learner's own answers bear out ${withMastery(subject, skill)}`
    : `${withMastery(subject, skill, unlockAt)} reaches ${percent(unlockAt)}`;
  return { cause: "locked", skill, text: `It is locked until ${condition}.` };
}

function needed(subject: Subject): Finding | undefined {
  const { screening, item, kept } = subject;
  const skill = weakest(
    subject,
    listAt(screening.curriculum.itemSkills, item).filter((one) => screening.leadsTo[one] >= 0),
  );
  if (skill < 0) return undefined;
  const broken = screening.brokenRule(item);
  if (!kept) {
    return broken
      ? { cause: broken, skill, text: `It ${fault(subject, broken)}.` }
      : { cause: "outranked", skill, text: "It is suitable, but others fit better." };
  }
  const { masteredAt } = screening.rules;
  let text = isUnproven(subject, skill, masteredAt)
    ? `It checks ${withMastery(subject, skill)}, which this learner's own answers have yet to bear out.`
    : `It teaches ${withMastery(subject, skill, masteredAt)}, which ${purpose(subject, skill)}.`;
  if (broken) text += ` It ${fault(subject, broken)}, but nothing open fits better.`;
  else if (screening.exposures(item) > 0) text += ` It ${fault(subject, "exposure")}.`;
  return { cause: "needed", skill, text };
}

function unneeded(subject: Subject): Finding {
  const { screening, item, kept } = subject;
  const skill = weakest(subject, listAt(screening.curriculum.itemSkills, item));
  if (screening.learner.mastery[skill] >= screening.rules.masteredAt) {
    const known = withMastery(subject, skill);
    return kept
      ? { cause: "review", skill, text: `It reviews ${known}.` }
      : { cause: "mastered", skill, text: `It teaches ${known}, which is already mastered.` };
  }
  if (kept) {
    return { cause: "fallback", skill, text: "It is open, and no open item leads to the goal." };
  }
  const taught =
    skill < 0 ? "no listed skill" : `${nameOf(subject, skill)}, which the goal does not need`;
  return { cause: "off-goal", skill, text: `It teaches ${taught}.` };
}

/** Why a needed skill is worth the learner's time. */
function purpose(subject: Subject, skill: number): string {
  const { curriculum, learner, leadsTo, rules } = subject.screening;
  if (learner.goal?.includes(skill)) return "is part of the goal";
  const next = leadsTo[skill];
  if (next !== skill) {
    let goal = next;
    while (leadsTo[goal] !== goal) goal = leadsTo[goal];
    const onward = goal === next ? "" : `, on the way to ${nameOf(subject, goal)}`;
    return `comes before ${nameOf(subject, next)}${onward}`;
  }
  const base = weakest(subject, listAt(curriculum.requirements, skill));
  if (base >= 0) return `builds on ${withMastery(subject, base)}`;
  return `has yet to reach ${percent(rules.masteredAt)}`;
}

function fault({ screening, item }: Subject, rule: SoftRule): string {
  if (rule === "difficulty") return `is too ${screening.gap(item) > 0 ? "easy" : "hard"} for now`;
  if (rule === "quality") return "is poorly rated or seldom completed";
  const count = screening.exposures(item);
  return `has been shown ${count === 1 ? "once" : `${count} times`} already`;
}

/** The least mastered of `skills`, or −1 if there are none. */
function weakest({ screening: { learner } }: Subject, skills: Int32Array): number {
  return skills.reduce(
    (least, skill) =>
      least < 0 || learner.mastery[skill] < learner.mastery[least] ? skill : least,
    -1,
  );
}

/** Many logs number their skills, and "It teaches 67" would read as an amount. */
function nameOf({ screening }: Subject, skill: number): string {
  const name = screening.curriculum.graph.skills[skill];
  return /^[\d.]+$/.test(name) ? `skill ${name}` : name;
}

/** Whether a skill is estimated to have reached `threshold`, though the rules do not yet count it so. */
function isUnproven({ screening, quoted }: Subject, skill: number, threshold: number): boolean {
  return quoted[skill] >= threshold && screening.learner.mastery[skill] < threshold;
}

/** Rounding never shows a skill as having reached a `threshold` that it misses. */
function withMastery(subject: Subject, skill: number, threshold = Infinity): string {
  const shown = Math.min(subject.quoted[skill], Math.max(0, threshold - 0.01));
  return `${nameOf(subject, skill)} (mastery ${percent(shown)})`;
}
