import { percent } from "@lp/core";
import { paragraph, section, table } from "../blocks.ts";
import { counted } from "../format.ts";
import type { Content } from "../html.ts";
import type { PathPlan } from "./data.ts";
import { masteryMap } from "./mastery-map.ts";
import { pathOnGraph } from "./path-on-graph.ts";
import type { Graph, Visits } from "./skill-boxes.ts";

const endings: Record<PathPlan["status"], string> = {
  learning: "",
  complete: " The goal is then met.",
  blocked: " No further item is open to this learner.",
};

/** One learner's path: its steps with reasons, its place in the graph, and their mastery map. */
export function planSection(title: string, plan: PathPlan, graph: Graph): Content {
  const steps: Visits = new Map();
  plan.steps.forEach(({ skills }, index) => {
    for (const skill of skills) steps.set(skill, [...(steps.get(skill) ?? []), index + 1]);
  });
  const goal = plan.goal.length > 0 ? plan.goal.join(", ") : "every skill";
  return section(
    title,
    paragraph(
      plan.events > 0 && `This learner has ${counted(plan.events, "event")} so far. `,
      `The goal is ${goal}. The path shows ${counted(plan.steps.length, "step")} toward it, if each goes as expected.${endings[plan.status]}`,
    ),
    pathOnGraph(plan, steps, graph),
    plan.steps.length > 0 &&
      table(
        plan.steps,
        {
          Step: (_, index) => index + 1,
          Item: (step) => step.title ?? step.item,
          Why: (step) => step.reason,
          "Expected score": (step) => percent(step.success),
          Mastery: (step) => `${percent(step.mastery)} → ${percent(step.expectedMastery)}`,
        },
        ["Item", "Why"],
      ),
    masteryMap(plan, steps, graph),
  );
}
