import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type JobOptions, OptionError } from "@lp/core";
import type { TuningTrial } from "@lp/pipeline";
import { Command, Option } from "commander";
import { prepareTraining, type TrainingFlags, withTrainingOptions } from "../offline-options.ts";
import { parsePositiveCount } from "../options.ts";
import { print, withProgress } from "../terminal.ts";
import { describeEstimate } from "../verdict.ts";

type Flags = TrainingFlags & { out?: string; trials: number; trial?: boolean };

interface Search {
  best: TuningTrial;
  trials: TuningTrial[];
  configFile: string;
}

export function tuneCommand(): Command {
  const command = new Command("tune")
    .description("search for training settings on the validation learners; run it again to resume")
    .option("--out <dir>", "the folder for trials.jsonl, and for the best settings as tuned.json")
    .option("--trials <n>", "how many settings to try in all", parsePositiveCount, 12)
    .addOption(
      new Option(
        "--trial",
        "run the trial numbered on each line of standard input, and print a line for it",
      ).conflicts(["out", "trials"]),
    );
  return withTrainingOptions(command).action(async (path: string, flags: Flags) => {
    if (flags.trial) return withProgress((job) => runPiped(path, flags, job));
    const { out } = flags;
    if (out === undefined) throw new OptionError("Give --out, a folder for the search's results.");
    print(await withProgress((job) => search(path, out, flags, job)), flags.json, describe);
  });
}

async function search(path: string, out: string, flags: Flags, job: JobOptions): Promise<Search> {
  const { source, config, options } = await prepareTraining(path, flags, job);
  const { bestTrial, tuneOffline } = await import("@lp/pipeline");
  const { openTrialRecord } = await import("@lp/pipeline/node");
  const record = await openTrialRecord(join(out, "trials.jsonl"));
  const trials = await tuneOffline(source, Array(flags.trials).keys(), {
    ...options,
    finished: record.finished,
    async onTrial(trial) {
      await record.onTrial(trial);
      job.onNotice?.(`Trial ${trial.trial}: ${describeEstimate(trial.improvement)}`);
    },
  });
  const best = bestTrial(trials);
  const configFile = join(out, "tuned.json");
  await writeFile(configFile, `${JSON.stringify({ ...config, cql: best.cql }, null, 2)}\n`);
  return { best, trials, configFile };
}

async function runPiped(path: string, flags: Flags, job: JobOptions): Promise<void> {
  const trials: number[] = [];
  for await (const line of createInterface({ input: process.stdin })) {
    if (/^\s*\d+\s*$/.test(line)) trials.push(Number(line));
    else if (line.trim() !== "")
      throw new OptionError(
        `Expected a trial's number on each line; got ${JSON.stringify(line.slice(0, 40))}.`,
      );
  }
  if (trials.length === 0) return;
  const { source, options } = await prepareTraining(path, flags, job);
  const { tuneOffline } = await import("@lp/pipeline");
  await tuneOffline(source, trials, {
    ...options,
    onTrial: (trial) => console.log(JSON.stringify(trial)),
  });
}

function describe({ best, trials, configFile }: Search): string {
  const row = (trial: TuningTrial): string =>
    `${trial === best ? "*" : " "} ${String(trial.trial).padStart(3)}  ${describeEstimate(trial.improvement).padEnd(36)}` +
    (trial.adequate ? `largest ratio ${trial.maxRatio.toPrecision(3)}` : "too little evidence");
  return [
    "Improvement on the validation learners. The best is flattered by having been chosen.",
    ...trials.map(row),
    "",
    `For a verdict, run lp train with --config ${configFile}`,
  ].join("\n");
}
