import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import type { JobOptions } from "@lp/core";
import type { Log, LogFiles } from "@lp/io";
import type { Evaluation } from "@lp/ope";
import type { OfflineConfig, OfflineModel } from "@lp/pipeline";
import { Command, Option } from "commander";
import { loadLog, openLog } from "../log-options.ts";
import { naming } from "../mistakes.ts";
import { type OfflineFlags, readSettings, withOfflineOptions } from "../offline-options.ts";
import { startBackend } from "../options.ts";
import { isStore } from "../store-log.ts";
import { print, withProgress } from "../terminal.ts";
import { describeEvaluation } from "../verdict.ts";

interface Flags extends OfflineFlags {
  policy?: string;
  partial?: boolean;
  merge?: boolean;
  inMemory?: boolean;
}

/** Logs of up to this many values are read whole. */
const cellsInMemory = 20_000_000;

export function evaluateCommand(): Command {
  const command = new Command("evaluate")
    .description("judge a trained policy, or the one in a log's target_ columns")
    .option("--policy <dir>", "a folder that lp train wrote");
  return withOfflineOptions(command)
    .optionsGroup("Large logs:")
    .addOption(
      new Option("--partial", "print one shard's sums as a line, for --merge").conflicts("policy"),
    )
    .addOption(
      new Option("--merge", "evaluate a file of the lines that --partial printed").conflicts([
        "policy",
        "partial",
      ]),
    )
    .addOption(
      new Option("--in-memory", "read even a very large log whole, and not in batches").conflicts([
        "partial",
        "merge",
      ]),
    )
    .action(async (path: string, flags: Flags) => {
      const config = await readSettings(flags);
      if (flags.partial) {
        console.log(await withProgress((job) => sumShard(path, flags, config, job)));
        return;
      }
      const evaluation = flags.merge
        ? await mergeShards(path, config)
        : await withProgress((job) => evaluate(path, flags, config, job));
      print(evaluation, flags.json, describeEvaluation);
    });
}

async function evaluate(
  path: string,
  flags: Flags,
  config: OfflineConfig,
  job: JobOptions,
): Promise<Evaluation> {
  const pipeline = await import("@lp/pipeline");
  const { loadModel } = await import("@lp/pipeline/node");
  const { model } =
    flags.policy === undefined ? {} : await loadModel<OfflineModel>(flags.policy, "offline");
  if (model || config.valueModel === "neural") await startBackend(flags.backend, job);
  const options = { ...config, ...job };

  async function evaluateIfLarge(files: LogFiles): Promise<Evaluation | Log> {
    const { confounding = model?.config.confounding ?? 1 } = config;
    if (confounding !== 1 || !suitsBatches(files, model !== undefined)) return files.read();
    job.onNotice?.("The log is large, so it is evaluated in batches; --in-memory reads it whole.");
    if (model) return pipeline.evaluateModelInBatches(files.batches(), model, options);
    const states = !("q_0" in files.reading.mapped);
    return (await pipeline.sumBatches(files.batches({ states }), options)).result();
  }

  const read =
    flags.inMemory || (await isStore(path))
      ? await loadLog(path, flags, job)
      : await openLog(path, flags, job, evaluateIfLarge);
  if ("verdict" in read) return read;
  job.onProgress?.({ stage: "Evaluating", done: 0, total: 1 });
  return model
    ? pipeline.evaluateModel(read.columns, model, options)
    : pipeline.evaluateLog(read.columns, options);
}

function suitsBatches({ kind, cells, reading: { mapped } }: LogFiles, hasModel: boolean): boolean {
  const hasPropensities = "propensity" in mapped || "propensity_0" in mapped;
  const hasPolicy = hasModel || "target_0" in mapped;
  return kind === "decisions" && cells > cellsInMemory && hasPropensities && hasPolicy;
}

async function sumShard(
  path: string,
  flags: Flags,
  config: OfflineConfig,
  job: JobOptions,
): Promise<string> {
  const { sumBatches } = await import("@lp/pipeline");
  // With no states nothing is fitted, so the result does not depend on how the log was cut.
  const sums = await openLog(path, flags, job, (files) =>
    sumBatches(files.batches({ states: false }), config),
  );
  return JSON.stringify(sums);
}

async function mergeShards(path: string, config: OfflineConfig): Promise<Evaluation> {
  const { mergeSums } = await import("@lp/pipeline");
  const [input, file] =
    path === "-" ? [process.stdin, "standard input"] : [createReadStream(path), path];
  return mergeSums(createInterface({ input }), { ...config, file }).catch(naming(file));
}
