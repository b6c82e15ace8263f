import type { JobOptions } from "@lp/core";
import type { Evaluation } from "@lp/ope";
import type { OfflineConfig, OfflineModel } from "@lp/pipeline";
import { Command } from "commander";
import { loadLog } from "../log-options.ts";
import {
  type OfflineFlags,
  readSettings,
  startBackend,
  withOfflineOptions,
} from "../offline-options.ts";
import { evaluateInParts, type StreamFlags, withStreamOptions } from "../streaming.ts";
import { print, withProgress } from "../terminal.ts";
import { describeEvaluation } from "../verdict.ts";

type Flags = OfflineFlags & StreamFlags & { policy?: string };

export function evaluateCommand(): Command {
  const command = new Command("evaluate")
    .description("judge a trained policy, or the one in a log's target_ columns")
    .option("--policy <dir>", "a folder that lp train wrote");
  return withStreamOptions(withOfflineOptions(command)).action(
    async (path: string, flags: Flags) => {
      const result = await withProgress(async (job) => {
        const config = await readSettings(flags);
        const { gamma, horizon, confidence, resamples, seed, actions, confounding } = config;
        const inParts = await evaluateInParts(
          path,
          flags,
          { gamma, horizon, confidence, resamples, seed, actions, confounding },
          job,
        );
        return inParts ?? { evaluation: await evaluateWhole(path, flags, config, job) };
      });
      if ("partial" in result) console.log(result.partial);
      else print(result.evaluation, flags.json, describeEvaluation);
    },
  );
}

async function evaluateWhole(
  path: string,
  flags: Flags,
  config: OfflineConfig,
  job: JobOptions,
): Promise<Evaluation> {
  const [{ evaluateLog, evaluateModel }, { loadModel }] = await Promise.all([
    import("@lp/pipeline"),
    import("@lp/pipeline/node"),
  ]);
  const saved =
    flags.policy === undefined ? undefined : await loadModel<OfflineModel>(flags.policy, "offline");
  if (saved || config.valueModel === "neural") await startBackend(flags.backend, job);
  const { columns } = await loadLog(path, flags, job);
  job.onProgress?.({ stage: "Evaluating", done: 0, total: 1 });
  const options = { ...config, ...job };
  return saved ? evaluateModel(columns, saved.model, options) : evaluateLog(columns, options);
}
