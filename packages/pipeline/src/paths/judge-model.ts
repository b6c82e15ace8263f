import type { EventColumns, JobOptions, LearningEvent } from "@lp/core";
import { cleanEvents } from "@lp/encoding";
import type { PathJudgement } from "@lp/report";
import type { Course } from "@lp/state-encoder";
import { judgePaths } from "./judge.ts";
import { type PathModel, PathTutor } from "./tutor.ts";
import { type PathVerdict, pathVerdict } from "./verdict.ts";

/**
 * Judges a saved path policy against whatever policy wrote `events`, whose learners must not be
 * those that it was trained or updated on. The result is model-based, so it is at most a `trial`.
 */
export async function judgePathModel(
  model: PathModel,
  events: EventColumns | readonly LearningEvent[],
  options: Course & JobOptions & { seed?: number } = {},
): Promise<PathVerdict & { judgement: PathJudgement }> {
  const { prerequisites = model.agent.prerequisites, seed = 1 } = options;
  const { pathLength } = model.config;
  const log = cleanEvents(events);
  const tutor = await PathTutor.load(model, options);
  try {
    const judgement = await judgePaths(tutor.agent, log, {
      ...options,
      prerequisites,
      pathLength,
      seed,
    });
    return { ...pathVerdict(judgement), judgement };
  } finally {
    tutor.dispose();
  }
}
