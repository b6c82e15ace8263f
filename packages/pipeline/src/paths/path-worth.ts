import type { LearningEvent } from "@lp/core";
import { copyKnowledge, type Knowledge, type KnowledgeModel } from "@lp/state-encoder";

/** Some events, and what was known of their learner before them. */
export interface Path {
  start: Knowledge;
  events: readonly LearningEvent[];
}

/** The sums over a path of what `model` expects each item to teach, and of its chance of success. */
export function pathWorth(
  model: KnowledgeModel,
  { start, events }: Path,
): { learned: number; success: number } {
  const knowledge = copyKnowledge(start);
  const total = { learned: 0, success: 0 };
  for (const event of events) {
    const { learned, success } = model.observe(knowledge, event);
    total.learned += learned;
    total.success += success;
  }
  return total;
}

/**
 * The same path, with only the part of `start` that bears on it. A path is valued hundreds of
 * times, and copying all that is known of a long history would take longer than the valuing.
 */
export function trimPath(model: KnowledgeModel, { start, events }: Path): Path {
  const items = new Set(events.map(({ item }) => model.itemNumber(item)));
  const skills = new Set(
    events
      .flatMap((event) => model.resourceOf(event).skills)
      .flatMap((skill) => [skill, ...model.prerequisites[skill]]),
  );
  return {
    start: {
      ...start,
      skills: new Map([...start.skills].filter(([skill]) => skills.has(skill))),
      exposures: new Map([...start.exposures].filter(([item]) => items.has(item))),
    },
    events,
  };
}
