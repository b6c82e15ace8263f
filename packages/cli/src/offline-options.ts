import { type JobOptions, withDefaults } from "@lp/core";
import type { LogSource, OfflineConfig, OfflineOptions } from "@lp/pipeline";
import type { BackendName } from "@lp/tensor";
import type { Command } from "commander";
import { companionOptions, type LogFlags, loadLog, withLogOptions } from "./log-options.ts";
import { backendOption, configOption, jsonOption, parseCount, seedOption } from "./options.ts";

/** What {@link withOfflineOptions} adds to a command's options. */
export interface OfflineFlags extends LogFlags {
  config?: string;
  backend?: BackendName | "auto";
  seed?: number;
  gamma?: number;
  horizon?: number;
  json?: boolean;
}

/** Adds the options that `train`, `tune` and `evaluate` share. */
export function withOfflineOptions(command: Command): Command {
  command
    .argument("<log>", "an event log or a decision log")
    .option("--gamma <x>", "the discount for each step (default: 0.95)", Number)
    .option("--horizon <n>", "how many steps of each episode the verdict covers", parseCount);
  for (const option of [configOption(), seedOption(), backendOption(), jsonOption()])
    command.addOption(option);
  return withLogOptions(command);
}

/** The configuration file's settings, overridden by the flags. */
export async function readSettings({
  config,
  seed,
  gamma,
  horizon,
}: OfflineFlags): Promise<OfflineConfig> {
  if (config === undefined) return withDefaults<OfflineConfig>({}, { seed, gamma, horizon });
  const [{ readConfig }, { offlineConfig }] = await Promise.all([
    import("./config.ts"),
    import("@lp/pipeline"),
  ]);
  return withDefaults(await readConfig(config, offlineConfig), { seed, gamma, horizon });
}

export interface TrainingFlags extends OfflineFlags {
  catalog?: string;
  steps?: number;
}

export function withTrainingOptions(command: Command): Command {
  return withOfflineOptions(command)
    .option("--catalog <file>", "the items of an event log, with their skills and difficulties")
    .option(
      "--steps <n>",
      "gradient steps of the Q ensemble (default: by the log's size)",
      parseCount,
    );
}

/** Starts the backend, and reads all that training needs. */
export async function prepareTraining(
  path: string,
  flags: TrainingFlags,
  job: JobOptions,
): Promise<{ source: LogSource; config: OfflineConfig; options: OfflineOptions }> {
  const config = await readSettings(flags);
  if (flags.steps !== undefined) config.cql = { ...config.cql, steps: flags.steps };
  await startBackend(flags.backend, job);
  const { readCatalog } = await import("@lp/io");
  const catalog =
    flags.catalog === undefined
      ? undefined
      : await readCatalog(flags.catalog, companionOptions(flags, job));
  const { columns } = await loadLog(path, flags, job);
  return { source: columns, config, options: { ...config, catalog, ...job } };
}

export async function startBackend(name: OfflineFlags["backend"], job: JobOptions): Promise<void> {
  const { useBackend } = await import("@lp/tensor");
  const { name: chosen, description } = await useBackend(name);
  job.onNotice?.(`Computing on ${chosen}: ${description}.`);
}
