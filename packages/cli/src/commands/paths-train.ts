import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { PathEstimate, PathsReportData } from "@lp/report";
import type { BackendName } from "@lp/tensor";
import { Command } from "commander";
import { readConfig } from "../config.ts";
import { type CourseFlags, loadCourse, withCourseOptions } from "../course-options.ts";
import { type LogFlags, loadEvents, withLogOptions } from "../log-options.ts";
import { startBackend } from "../offline-options.ts";
import { backendOption, configOption, jsonOption, parseCount, seedOption } from "../options.ts";
import { print, withProgress } from "../terminal.ts";

interface TrainFlags extends LogFlags, CourseFlags {
  out: string;
  steps?: number;
  seed?: number;
  backend?: BackendName | "auto";
  config?: string;
  json?: boolean;
}

export function pathsTrainCommand(): Command {
  const command = new Command("train")
    .description("train a path policy against a model of the log's learners, and report on it")
    .argument("<log>", "an event log")
    .requiredOption("--out <folder>", "where to write the model, report.html and report.json")
    .option("--steps <n>", "items that PPO gives to simulated learners", parseCount);
  for (const option of [seedOption(), backendOption(), configOption(), jsonOption()])
    command.addOption(option);
  return withLogOptions(withCourseOptions(command)).action(
    async (path: string, flags: TrainFlags) => {
      const {
        curves: _curves,
        examples: _examples,
        graph: _graph,
        ...summary
      } = await withProgress(async (job) => {
        const [{ pathsConfig, trainPaths }, { saveModel }, { renderPathsReport }] =
          await Promise.all([
            import("@lp/pipeline"),
            import("@lp/pipeline/node"),
            import("@lp/report"),
          ]);
        const given = await readConfig(flags.config, pathsConfig);
        const config = {
          ...given,
          seed: flags.seed ?? given.seed,
          ppo: { ...given.ppo, steps: flags.steps ?? given.ppo?.steps },
        };
        await startBackend(flags.backend, job);
        const course = await loadCourse(flags, job);
        const events = await loadEvents(path, flags, job);
        await mkdir(flags.out, { recursive: true }); // Fails now, if it must, and not after training.
        const { model, report } = await trainPaths(events, { ...course, ...job, config });
        await saveModel(flags.out, model, {
          "report.html": renderPathsReport(report),
          "report.json": `${JSON.stringify(report, null, 2)}\n`,
        });
        return report;
      });
      print(summary, flags.json, (result) => describe(result, flags.out));
    },
  );
}

function describe(
  { verdict, reasons, judgement, tracing }: Omit<PathsReportData, "curves" | "examples" | "graph">,
  out: string,
): string {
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
    `Report: ${join(out, "report.html")}`,
  ].join("\n");
}
