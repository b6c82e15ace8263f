import { learnability, listAt, Screening } from "@lp/candidates";
import { hashText } from "@lp/core";
import { type Course, scaffolds, servingRules } from "./course.ts";
import type { Occasion, Proposal, Showing } from "./policy.ts";
import { explain } from "./reasons.ts";
import { Shelf } from "./shelf.ts";

/**
 * The server's own actions. Their names differ from the twelve that training derives from a plain
 * log, so training treats them as the platform's: it chooses among them, and leaves items to us.
 */
export const moveNames = [
  ...["same", "review", "new"].flatMap((move) =>
    ["easier", "same", "harder"].map((shift) => `${move}_${shift}`),
  ),
  ...scaffolds,
];
export const firstScaffold = 9;

const firstLevel = 1;
const mostTies = 3;

/**
 * The item rule, which turns each of `actions` into open, allowed items, as nearly as the catalog
 * permits. It is the same under every version, so a move's logged probability is all that it takes
 * to judge one version from another's log. It gives nothing where no item is open.
 */
export function offerMoves(
  course: Course,
  occasion: Occasion,
  actions: readonly string[],
): Omit<Proposal, "probabilities"> | undefined {
  const { curriculum, catalog, levels, forms } = course;
  const { progress } = occasion;
  const screening = new Screening(curriculum, { ...progress, ...occasion.numbered }, servingRules);
  const skills = chooseSkills(screening, occasion, (skill) =>
    listAt(curriculum.skillItems, skill).some((item) => screening.isOpen(item)),
  );
  if (!skills) return undefined;
  const shelves = new Map(
    Array.from(new Set(skills), (skill) => [skill, new Shelf(course, screening, progress, skill)]),
  );
  const from = levels[progress.item] ?? firstLevel;
  const moveOf = (option: number): number => moveNames.indexOf(actions[option]);
  const skillOf = (move: number): number => skills[move < firstScaffold ? Math.floor(move / 3) : 0];

  function resolve(move: number): Showing[] {
    const form = move < firstScaffold ? "attempt" : moveNames[move];
    const skill = skillOf(move);
    // A learner is weaker at a skill that they have never met, so it starts a level lower.
    const unmet = progress.item >= 0 && !progress.practice.has(skill);
    const wanted = from - Number(unmet) + (move < firstScaffold ? (move % 3) - 1 : 0);
    const ties = (shelves.get(skill) as Shelf).cheapest(form, wanted);
    const start = hashText(form, progress.digest) % ties.length;
    const kept = Math.min(mostTies, ties.length);
    const showings: Showing[] = [];
    for (let place = start; place < start + kept; place++) {
      const item = ties[place % ties.length];
      const eventType = forms[item] === "attempt" ? form : forms[item];
      showings.push({ item: catalog[item].id, eventType, probability: 1 / kept });
    }
    return showings;
  }

  return {
    actions,
    rule: "moves",
    complete: screening.complete,
    items: (option) => resolve(moveOf(option)),
    reasons: (option, item) => explain(course, screening, progress, item, skillOf(moveOf(option))),
  };
}

/** The skills to stay on, to review and to move on to. Where one is lacking, another stands in. */
function chooseSkills(
  screening: Screening,
  { progress, numbered: { goal } }: Occasion,
  hasOpenItem: (skill: number) => boolean,
): number[] | undefined {
  const { curriculum, needed, leadsTo, complete } = screening;
  const { skill: current, practice, mastery } = progress;
  const onGoal = (skill: number): boolean =>
    !goal?.length || complete || leadsTo[skill] >= 0 || goal.includes(skill);
  const best = (skills: Iterable<number>, merit: (skill: number) => number): number | undefined => {
    let [chosen, highest]: [number | undefined, number] = [undefined, -Infinity];
    for (const skill of skills) {
      const value = merit(skill);
      if (value > highest && hasOpenItem(skill)) [chosen, highest] = [skill, value];
    }
    return chosen;
  };
  // A skill not yet met comes first, by eq. 14; then the one that has waited longest.
  const due = (skill: number): number =>
    -(practice.get(skill)?.last ?? -learnability(curriculum, mastery, skill));

  const same = current >= 0 && onGoal(current) && hasOpenItem(current) ? current : undefined;
  const next = best(needed, (skill) => (skill === current ? -Infinity : due(skill)));
  const review = best(practice.keys(), (skill) =>
    skill === current || !onGoal(skill) ? -Infinity : due(skill) * 1e-6 - mastery[skill],
  );
  const first = same ?? next ?? review ?? best(mastery.keys(), (skill) => -mastery[skill]);
  return first === undefined ? undefined : [first, review ?? first, next ?? review ?? first];
}
