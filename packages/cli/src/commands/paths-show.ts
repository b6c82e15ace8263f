import { type JobOptions, type LearningEvent, OptionError, percent } from "@lp/core";
import type { PathModel } from "@lp/pipeline";
import type { PathPlan } from "@lp/report";
import { Command } from "commander";
import { loadCourse } from "../course-options.ts";
import { type LogFlags, loadEvents, withLogOptions } from "../log-options.ts";
import {
  backendOption,
  collect,
  jsonOption,
  type ModelFlags,
  parseCount,
  startBackend,
} from "../options.ts";
import { print, withProgress } from "../terminal.ts";

interface ShowFlags extends LogFlags, Pick<ModelFlags, "backend" | "json"> {
  log?: string;
  learner?: string;
  goal?: string[];
  steps?: number;
  catalog?: string;
}

export function pathsShowCommand(): Command {
  const command = new Command("show")
    .description("show one learner's next steps, each with its reason and expected mastery")
    .argument("<model>", "the folder that lp paths train wrote")
    .option("--log <log>", "an event log with the learner's history (default: a new learner)")
    .option("--learner <id>", "their student_id")
    .option("--goal <skill>", "a skill to reach; repeat it for more (default: all)", collect)
    .option("--steps <n>", "how many steps to show (default: 10)", parseCount)
    .option("--catalog <file>", "choose among today's items, which may be new to the model")
    .addOption(backendOption())
    .addOption(jsonOption());
  return withLogOptions(command).action(async (folder: string, flags: ShowFlags) => {
    const plan = await withProgress(async (job) => {
      const [{ PathTutor }, { loadModel }] = await Promise.all([
        import("@lp/pipeline"),
        import("@lp/pipeline/node"),
      ]);
      const { model } = await loadModel<PathModel>(folder, "paths");
      const history = await loadHistory(flags, job);
      const { catalog } = await loadCourse(flags, job);
      await startBackend(flags.backend, job);
      const tutor = await PathTutor.load(model, { catalog });
      try {
        return await tutor.plan(tutor.recall(history), {
          goal: flags.goal,
          steps: flags.steps,
        });
      } finally {
        tutor.dispose();
      }
    });
    print({ learner: flags.learner, ...plan }, flags.json, describe);
  });
}

async function loadHistory(
  { log: path, learner, ...flags }: ShowFlags,
  job: JobOptions,
): Promise<LearningEvent[]> {
  if (path === undefined) {
    if (learner === undefined) return [];
    throw new OptionError(
      "A model holds no learner's history. Add --log with their events, or leave out --learner for a new learner.",
    );
  }
  const { cleanEvents, historyOf } = await import("@lp/encoding");
  const log = cleanEvents(await loadEvents(path, flags, job));
  const ids = log.learner.values;
  if (learner === undefined && ids.length > 1) {
    throw new OptionError(
      `${path} has ${ids.length} learners. Choose one, as in --learner ${JSON.stringify(ids[0])}.`,
    );
  }
  const number = learner === undefined ? 0 : ids.indexOf(learner);
  if (number >= 0) return historyOf(log, number);
  job.onNotice?.(
    `${path} has no events of ${JSON.stringify(learner)}, so this is a new learner's path.`,
  );
  return [];
}

function describe(plan: PathPlan & { learner?: string }): string {
  const who =
    plan.events > 0
      ? `${plan.learner ?? "The learner"}, after ${plan.events} events`
      : "A new learner";
  const steps = plan.steps.flatMap((step, at) => [
    `${String(at + 1).padStart(3)}. ${step.title ? `${step.title} (${step.item})` : step.item}`,
    `     ${step.reason}`,
    `     Expected score ${percent(step.success, 1)}; mastery ${percent(step.mastery, 1)} → ${percent(step.expectedMastery, 1)}.`,
  ]);
  const goals = plan.skills
    .filter(({ skill }) => plan.goal.includes(skill))
    .map(
      ({ skill, mastery, expectedMastery }) =>
        `Mastery of ${skill}: ${percent(mastery, 1)} now, ${percent(expectedMastery, 1)} after these steps.`,
    );
  const ending = {
    complete:
      plan.steps.length > 0 ? "That is expected to meet the goal." : "The goal is already met.",
    blocked: "No further item is open: all are locked or outside the catalog.",
    learning: "The path goes on, and will change with each real answer.",
  };
  const goal = plan.goal.length > 0 ? plan.goal.join(", ") : "every skill";
  return [
    `${who}. Goal: ${goal}.`,
    "",
    ...steps,
    ...(steps.length > 0 ? [""] : []),
    ...goals,
    ending[plan.status],
  ].join("\n");
}
