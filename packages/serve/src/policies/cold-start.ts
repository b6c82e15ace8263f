import { argmax, type LearningEvent } from "@lp/core";
import { continues } from "../sessions.ts";
import type { Course } from "./course.ts";
import { firstScaffold, moveNames, offerMoves } from "./moves.ts";
import type { Occasion, Proposal, ServingPolicy } from "./policy.ts";
import { advance, type Progress } from "./progress.ts";

/**
 * Chances to stay, review or move on; to go easier, the same or harder; and to give a scaffold.
 * They go only by what the trained state also records, so that a model can start from them.
 */
const habits = {
  starting: { moves: [0.6, 0.3, 0.1], shifts: [0.2, 0.65, 0.15], scaffold: 0.1 },
  wrong: { moves: [0.85, 0.1, 0.05], shifts: [0.65, 0.3, 0.05], scaffold: 0.25 },
  right: { moves: [0.8, 0.08, 0.12], shifts: [0.05, 0.55, 0.4], scaffold: 0.03 },
  fluent: { moves: [0.2, 0.15, 0.65], shifts: [0.25, 0.5, 0.25], scaffold: 0.01 },
};
const fluentAfter = 3;
/** The share of choices that is spread evenly over the moves. */
const exploration = 0.15;

/** The policy before any model: a staircase within the open skills, with a little exploration. */
export function coldStartPolicy(course: Course): ServingPolicy<undefined> {
  const actions = moveNames.filter(
    (name, move) => move < firstScaffold || course.forms.includes(name),
  );
  const scaffoldCount = actions.length - firstScaffold;
  return {
    newMemory: () => undefined,
    observe(): void {},
    async propose(_, occasion): Promise<Proposal | undefined> {
      const offer = offerMoves(course, occasion, actions);
      const { moves, shifts, scaffold } = habitOf(occasion);
      const unaided = scaffoldCount > 0 ? 1 - scaffold : 1;
      const probabilities = actions.map((_name, move) => {
        const habit =
          move < firstScaffold
            ? unaided * moves[Math.floor(move / 3)] * shifts[move % 3]
            : scaffold / scaffoldCount;
        return (1 - exploration) * habit + exploration / actions.length;
      });
      return offer && { ...offer, probabilities };
    },
    dispose(): void {},
  };
}

function habitOf(occasion: Occasion): (typeof habits)["starting"] {
  const { progress } = occasion;
  const { streak, practice, skill } = progress;
  if (!continues(progress, occasion) || streak === 0) return habits.starting;
  if (streak < 0) return habits.wrong;
  return Math.min(streak, practice.get(skill)?.count ?? 0) < fluentAfter
    ? habits.right
    : habits.fluent;
}

/** The items that the heuristic is likeliest to give after `first`, if every answer is right. */
export function likelyItems(
  course: Course,
  occasion: Occasion,
  first: LearningEvent,
  steps: number,
): string[] {
  const progress: Progress = structuredClone(occasion.progress);
  const later = { ...occasion, progress };
  const items: string[] = [];
  for (let event = first; items.length < steps; items.push(event.item)) {
    advance(course, progress, event);
    const offer = offerMoves(course, later, moveNames);
    if (!offer || offer.complete) break;
    const { moves, shifts } = habitOf(later);
    event = { ...first, ...offer.items(3 * argmax(moves) + argmax(shifts))[0] };
  }
  return items;
}
