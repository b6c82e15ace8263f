import type { LearningEvent } from "@lp/core";
import { copyPathMemory, type PathMemory, type PathModel, PathTutor } from "@lp/pipeline";
import type { Course } from "./course.ts";
import type { Outlook, Proposal, ServingPolicy } from "./policy.ts";

/** Serves a PPO path policy, under today's catalog and, if there are any, prerequisites. */
export async function pathPolicy(
  { catalog, prerequisites, curriculum, forms }: Course,
  model: PathModel,
): Promise<ServingPolicy<PathMemory>> {
  const saved = prerequisites.length > 0 ? { ...model.agent, prerequisites } : model.agent;
  const tutor = await PathTutor.load({ ...model, agent: saved }, { catalog });
  const { agent } = tutor;
  const { items: known, graph } = agent.curriculum;
  return {
    newMemory: () => tutor.recall(),
    observe: (memory, event) => tutor.observe(memory, event),
    async propose(memory, { time, goal, allowed }): Promise<Proposal | undefined> {
      if (goal?.some((skill) => !graph.skillNumbers.has(skill))) return undefined;
      const request = { time, goal, allowed };
      const [{ status, probabilities, offer }] = await agent.choose([
        agent.aim({ ...memory }, request),
      ]);
      if (status === "blocked") return undefined;
      return {
        probabilities,
        rule: "items",
        complete: status === "complete",
        items(option) {
          const item = known[offer.items[option]].id;
          const eventType = forms[curriculum.itemNumbers.get(item) as number];
          return [{ item, eventType, probability: 1 }];
        },
        reasons: (option) => agent.explain(offer, [offer.items[option]]).map(({ text }) => text),
        async outlook(event: LearningEvent, steps: number): Promise<Outlook> {
          const later = copyPathMemory(memory);
          tutor.observe(later, event);
          const plan = await tutor.plan(later, { ...request, steps });
          return {
            items: plan.steps.map(({ item }) => item),
            masteryOf: (skill) => offer.learner.mastery[graph.skillNumbers.get(skill) ?? -1] ?? 0,
          };
        },
      };
    },
    dispose: () => tutor.dispose(),
  };
}
