import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Command } from "commander";
import { prepareTraining, type TrainingFlags, withTrainingOptions } from "../offline-options.ts";
import { print, withProgress } from "../terminal.ts";
import { describeEvaluation } from "../verdict.ts";

export function trainCommand(): Command {
  const command = new Command("train")
    .description("learn a policy from a log, and judge it against the one that wrote the log")
    .requiredOption("--out <dir>", "the folder for the model, report.html and report.json")
    .option("--compare", "also train and judge the baselines and ablations");
  return withTrainingOptions(command).action(
    async (path: string, flags: TrainingFlags & { out: string; compare?: boolean }) => {
      const report = await withProgress(async (job) => {
        const { source, options } = await prepareTraining(path, flags, job);
        await mkdir(flags.out, { recursive: true }); // A folder that cannot be made fails now, not at the end.
        const [{ trainOffline }, { saveModel }] = await Promise.all([
          import("@lp/pipeline"),
          import("@lp/pipeline/node"),
        ]);
        const { model, report } = await trainOffline(source, {
          ...options,
          compare: flags.compare ?? options.compare,
        });
        const { renderOfflineReport } = await import("@lp/report");
        await saveModel(flags.out, model, {
          "report.html": renderOfflineReport(report),
          "report.json": `${JSON.stringify(report)}\n`,
        });
        return report;
      });
      print(report, flags.json, () =>
        [
          describeEvaluation(report),
          ...(report.policy.account.length > 0
            ? ["", "What the policy changes", ...report.policy.account.map((line) => `  ${line}`)]
            : []),
          "",
          `Report: ${join(flags.out, "report.html")}`,
        ].join("\n"),
      );
    },
  );
}
