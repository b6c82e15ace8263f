import { itemMastery, listAt } from "@lp/candidates";
import type { PathPlan, PlannedStep } from "@lp/report";
import type { StateEncoder } from "@lp/state-encoder";
import type { PathAgent, PathChoice, PathMemory } from "./agent/index.ts";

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
  const estimate = async ({ memory, time }: PathMemory): Promise<Float32Array> =>
    (await encoder.encode([memory], [time])).mastery;
  const first = await estimate(learner);
  let latest = first;
  while (steps.length < length && choice.item >= 0 && choice.status !== "complete") {
    const { item } = choice;
    const { id, title, skills: taught } = curriculum.items[item];
    const reason = reasonFor(agent, choice, latest);
    const mastery = itemMastery(curriculum, latest, item);
    const { success } = encoder.forecast(learner.memory, item, learner.time);
    const memory = await encoder.anticipate(learner.memory, item, learner.time);
    learner = { ...learner, memory, previous: item, errorsInRow: 0 };
    latest = await estimate(learner);
    const expectedMastery = itemMastery(curriculum, latest, item);
    steps.push({ item: id, title, skills: taught, reason, success, mastery, expectedMastery });
    [choice] = await agent.choose([learner]);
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
      .filter((skill) => wanted.has(skill) && listAt(curriculum.skillItems, skill).length > 0)
      .map((skill) => ({
        skill: skills[skill],
        mastery: first[skill],
        expectedMastery: latest[skill],
        answers: start.memory.knowledge.skills.get(skill)?.answers ?? 0,
      })),
  };
}

function reasonFor(agent: PathAgent, { item, offer }: PathChoice, estimates: Float32Array): string {
  const [{ cause, skill: name = "", text }] = agent.explain(offer, [item]);
  const skill = agent.curriculum.graph.skillNumbers.get(name) ?? -1;
  if (cause !== "needed" || estimates[skill] === offer.learner.mastery[skill]) return text;
  const percent = Math.round(100 * estimates[skill]);
  return `It checks ${name}: mastery is put at ${percent}%, but this learner's own answers have yet to show it.`;
}
