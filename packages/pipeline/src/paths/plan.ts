import { countAt, itemMastery, listAt } from "@lp/candidates";
import type { PathPlan, PlannedStep } from "@lp/report";
import type { StateEncoder } from "@lp/state-encoder";
import type { PathAgent, PathMemory } from "./agent/index.ts";

/**
 * Rolls the most probable path forward by eq. 8, supposing that every answer goes as forecast.
 * Real answers will change it, so only its first step is a recommendation.
 */
export async function planPath(
  agent: PathAgent,
  encoder: StateEncoder,
  start: PathMemory,
  length: number,
): Promise<PathPlan> {
  const { curriculum } = agent;
  const { skills, order } = curriculum.graph;
  const steps: PlannedStep[] = [];
  let learner = start;
  let [choice] = await agent.choose([learner]);
  // The rules hold an unproven skill's mastery down. Shown here, that would pass for learning.
  const first = choice.offer.estimates;
  while (steps.length < length && choice.item >= 0 && choice.status !== "complete") {
    const { item, offer } = choice;
    const { id, title, skills: taught } = curriculum.items[item];
    const [{ text: reason }] = agent.explain(offer, [item]);
    const { success } = encoder.forecast(learner.memory, item, learner.time);
    const memory = await encoder.anticipate(learner.memory, item, learner.time);
    learner = { ...learner, memory, previous: item, errorsInRow: 0 };
    [choice] = await agent.choose([learner]);
    const mastery = itemMastery(curriculum, offer.estimates, item);
    const expectedMastery = itemMastery(curriculum, choice.offer.estimates, item);
    steps.push({ item: id, title, skills: taught, reason, success, mastery, expectedMastery });
  }

  const wanted = new Set(start.goal?.length ? start.goal : order);
  for (const skill of wanted)
    for (const earlier of listAt(curriculum.graph.prerequisites, skill)) wanted.add(earlier);
  return {
    events: start.memory.observations.count,
    goal: (start.goal ?? []).map((skill) => skills[skill]),
    status:
      choice.status === "complete" || choice.status === "blocked" ? choice.status : "learning",
    steps,
    skills: [...order]
      .filter((skill) => wanted.has(skill) && countAt(curriculum.skillItems, skill) > 0)
      .map((skill) => ({
        skill: skills[skill],
        mastery: first[skill],
        expectedMastery: choice.offer.estimates[skill],
        answers: start.memory.knowledge.skills.get(skill)?.answers ?? 0,
      })),
  };
}
