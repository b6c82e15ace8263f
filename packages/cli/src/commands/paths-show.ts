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
    const shown = await withProgress(async (job): Promise<Shown> => {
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
        const { goal, steps } = flags;
        const plan = await tutor.plan(tutor.recall(history), { goal, steps });
        return { learner: flags.learner, ...plan, verdict: model.verdict };
      } finally {
        tutor.dispose();
      }
    });
    print(shown, flags.json, describe);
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
  const events = await loadEvents(path, flags, job);
  const log = cleanEvents(events);
  const { file } = events; // Unlike a store's URL, it holds no password.
  const ids = log.learner.values;
  if (learner === undefined && ids.length > 1) {
    throw new OptionError(
      `${file} has ${ids.length} learners. Choose one, as in --learner ${JSON.stringify(ids[0])}.`,
    );
  }
  const number = learner === undefined ? 0 : ids.indexOf(learner);
  if (number >= 0) return historyOf(log, number);
  job.onNotice?.(
    `${file} has no events of ${JSON.stringify(learner)}, so this is a new learner's path.`,
  );
  return [];
}

type Shown = PathPlan & Pick<PathModel, "verdict"> & { learner?: string };

const standings: Record<PathModel["verdict"], string> = {
  trial: "a model expects it to beat the logged paths, but no learner has tried it",
  keep: "it is not expected to beat the logged paths",
  inconclusive: "it has not been shown to beat the logged paths",
};

function describe(plan: Shown): string {
  const who =
    plan.events > 0
      ? `${plan.learner === undefined ? "The learner" : `Learner ${plan.learner}`}, after ${plan.events} event${plan.events === 1 ? "" : "s"}`
      : "A new learner";
  const ending = {
    complete:
      plan.steps.length > 0
        ? "That is expected to meet the goal."
        : "The goal is already met, so only review is left.",
    blocked: "No further item is open: all are locked or outside the catalog.",
    learning: "The path goes on, and will change with each real answer.",
  };
  const goal = plan.goal.length > 0 ? plan.goal.join(", ") : "every skill";
  return [
    `${who}. Goal: ${goal}.`,
    "",
    ...plan.steps.flatMap(describeStep),
    ...(plan.steps.length > 0 ? [""] : []),
    ...describeMastery(plan),
    ending[plan.status],
    `The policy's verdict is ${plan.verdict}: ${standings[plan.verdict]}.`,
  ].join("\n");
}

function describeStep(step: PathPlan["steps"][number], at: number): string[] {
  const { item, title, skills, success, mastery, expectedMastery } = step;
  const measure = skills.length > 1 ? `mean mastery of its ${skills.length} skills` : "mastery";
  return [
    `${String(at + 1).padStart(3)}. ${title ? `${title} (${item})` : `Item ${item}`}`,
    `     ${step.reason}`,
    `     Expected score ${percent(success)}; ${measure} ${percent(mastery, 1)} → ${percent(expectedMastery, 1)}.`,
  ];
}

/** Each skill of the goal or, where all skills are the goal and are mastered, the weakest. */
function describeMastery(plan: PathPlan): string[] {
  const goals = plan.skills.filter(({ skill }) => plan.goal.includes(skill));
  if (goals.length > 0 || plan.status !== "complete" || plan.steps.length > 0) {
    return goals.map((progress) => describeGoal(progress, plan));
  }
  const [{ skill, mastery }] = plan.skills.toSorted((a, b) => a.mastery - b.mastery);
  return [`The weakest skill is ${skill}, at ${percent(mastery, 1)}.`];
}

function describeGoal(
  { skill, mastery, expectedMastery }: PathPlan["skills"][number],
  { steps, status }: PathPlan,
): string {
  const now = `Mastery of ${skill}: ${percent(mastery, 1)} now`;
  if (steps.some(({ skills }) => skills.includes(skill))) {
    return `${now}, ${percent(expectedMastery, 1)} after these steps.`;
  }
  return status === "learning"
    ? `${now}. These steps do not teach it; --steps shows more.`
    : `${now}.`;
}
