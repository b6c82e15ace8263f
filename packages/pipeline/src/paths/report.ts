import type { LearningEvent, Prerequisite } from "@lp/core";
import type { EventLog } from "@lp/encoding";
import type { PathsReportData } from "@lp/report";
import { predictionQuality, type StateEncoder } from "@lp/state-encoder";
import type { PathAgent } from "./agent/index.ts";
import { planPath } from "./plan.ts";
import { sampleLog } from "./samples.ts";

const exampleSteps = 10;

/** The parts of a report that show what a trained agent is and does. */
export async function describeAgent(
  agent: PathAgent,
  encoder: StateEncoder,
  { prerequisites, history }: { prerequisites: readonly Prerequisite[]; history: LearningEvent[] },
): Promise<Pick<PathsReportData, "graph" | "examples">> {
  const { masteredAt, unlockAt } = agent.settings.rules;
  const links = prerequisites.filter((link) => link.prerequisite !== link.skill);
  const continued = await planPath(agent, encoder, agent.recall(history), exampleSteps);
  const started = await planPath(agent, encoder, agent.recall(), exampleSteps);
  return {
    graph: { prerequisites: links, masteredAt, unlockAt },
    examples: [
      { title: "A learner part of the way through", plan: continued },
      { title: "A new learner", plan: started },
    ],
  };
}

/** How well the encoder predicts the answers in a sample of `log`, if it has any. */
export async function tracingQuality(
  encoder: StateEncoder,
  log: EventLog,
): Promise<PathsReportData["tracing"]> {
  const sample = sampleLog(log);
  if (sample.summary.answers === 0) return undefined;
  const assessed = (_: number, row: number): boolean => !Number.isNaN(sample.outcome[row]);
  return predictionQuality(
    (await encoder.predict(sample)).filter(assessed),
    sample.outcome.filter(assessed),
  );
}
