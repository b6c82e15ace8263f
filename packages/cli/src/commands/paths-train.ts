import { join } from "node:path";
import type { JobOptions } from "@lp/core";
import type { PathEstimate, PathsReportData } from "@lp/report";
import { Command } from "commander";
import { type CourseFlags, loadCourse, withCourseOptions } from "../course-options.ts";
import { type LogFlags, loadEvents, withLogOptions } from "../log-options.ts";
import {
  loadConfig,
  type ModelFlags,
  parseCount,
  prepareFolder,
  startBackend,
  withModelOptions,
} from "../options.ts";
import { print, withProgress } from "../terminal.ts";

interface Flags extends LogFlags, CourseFlags, ModelFlags {
  out: string;
  steps?: number;
}

export function pathsTrainCommand(): Command {
  const command = new Command("train")
    .description("train a path policy against a model of the log's learners, and report on it")
    .argument("<log>", "an event log")
    .requiredOption("--out <dir>", "the folder for the model, report.html and report.json")
    .option("--steps <n>", "how long to train: the items given to simulated learners", parseCount);
  return withLogOptions(withModelOptions(withCourseOptions(command))).action(
    async (path: string, flags: Flags) => {
      const report = await withProgress((job) => train(path, flags, job));
      const { curves: _curves, examples: _examples, graph: _graph, ...summary } = report;
      print(summary, flags.json, () => describe(report, flags.out));
    },
  );
}

async function train(path: string, flags: Flags, job: JobOptions): Promise<PathsReportData> {
  const { pathsConfig, trainPaths } = await import("@lp/pipeline");
  const given = await loadConfig(flags.config, pathsConfig);
  const config = {
    ...given,
    seed: flags.seed ?? given.seed,
    ppo: { ...given.ppo, steps: flags.steps ?? given.ppo?.steps },
  };
  await startBackend(flags.backend, job);
  const course = await loadCourse(flags, job, path);
  const events = await loadEvents(path, flags, job);
  await prepareFolder(flags.out, "paths");
  const { model, report } = await trainPaths(events, { ...course, ...job, config });
  const { saveModel } = await import("@lp/pipeline/node");
  const { renderPathsReport } = await import("@lp/report");
  await saveModel(flags.out, model, {
    "report.html": renderPathsReport(report),
    "report.json": `${JSON.stringify(report, null, 2)}\n`,
  });
  return report;
}

function describe({ verdict, reasons, judgement, tracing }: PathsReportData, out: string): string {
  const row = (name: string, { value, lower, upper }: PathEstimate): string =>
    `  ${name.padEnd(14)}${value.toFixed(3).padStart(7)}  (${lower.toFixed(3)} to ${upper.toFixed(3)})`;
  const gains = judgement && [
    "",
    `Mastery gained over ${Math.round(judgement.steps)} items, by a model of ${judgement.learners} other learners:`,
    row("Logged paths", judgement.logged),
    row("This policy", judgement.policy),
    row("Difference", judgement.improvement),
  ];
  return [
    `Verdict: ${verdict} (model-based)`,
    ...reasons.map((reason) => `  ${reason}`),
    ...(gains ?? []),
    ...(tracing?.auc ? [`Their answers were predicted with AUC ${tracing.auc.toFixed(3)}.`] : []),
    "",
    `Model: ${out}, for lp paths show and lp serve`,
    `Report: ${join(out, "report.html")}`,
  ].join("\n");
}
