import { join } from "node:path";
import type { JobOptions } from "@lp/core";
import type { OfflineReport } from "@lp/report";
import { Command } from "commander";
import { prepareTraining, type TrainingFlags, withTrainingOptions } from "../offline-options.ts";
import { prepareFolder } from "../options.ts";
import { print, withProgress } from "../terminal.ts";
import { describeEvaluation } from "../verdict.ts";

interface Flags extends TrainingFlags {
  out: string;
  compare?: boolean;
}

export function trainCommand(): Command {
  const command = new Command("train")
    .description("learn a policy from a log, and judge it against the one that wrote the log")
    .requiredOption("--out <dir>", "the folder for the model, report.html and report.json")
    .option("--compare", "also train and judge the baselines and ablations");
  return withTrainingOptions(command).action(async (path: string, flags: Flags) => {
    const report = await withProgress((job) => train(path, flags, job));
    print(report, flags.json, () => describe(report, flags.out));
  });
}

async function train(path: string, flags: Flags, job: JobOptions): Promise<OfflineReport> {
  const { source, options } = await prepareTraining(path, flags, job);
  await prepareFolder(flags.out, "offline");
  const { trainOffline } = await import("@lp/pipeline");
  const compare = flags.compare ?? options.compare;
  const { model, report } = await trainOffline(source, { ...options, compare });
  const { saveModel } = await import("@lp/pipeline/node");
  const { renderOfflineReport } = await import("@lp/report");
  await saveModel(flags.out, model, {
    "report.html": renderOfflineReport(report),
    "report.json": `${JSON.stringify(report)}\n`,
  });
  return report;
}

function describe(report: OfflineReport, out: string): string {
  const changes = report.policy.account.map((line) => `  ${line}`);
  return [
    describeEvaluation(report),
    ...(changes.length > 0 ? ["", "What the policy changes", ...changes] : []),
    "",
    `Model: ${out}, for lp serve, lp evaluate --policy and lp predict`,
    `Report: ${join(out, "report.html")}`,
  ].join("\n");
}
