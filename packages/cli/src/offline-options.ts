import { type JobOptions, OptionError, withDefaults } from "@lp/core";
import type { LogSource, OfflineConfig, OfflineOptions } from "@lp/pipeline";
import type { Command } from "commander";
import { loadCourse } from "./course-options.ts";
import { type LogFlags, loadLog, withLogOptions } from "./log-options.ts";
import {
  loadConfig,
  type ModelFlags,
  parseNumber,
  parsePositiveCount,
  startBackend,
  withModelOptions,
} from "./options.ts";

/** What {@link withOfflineOptions} adds to a command's options. */
export interface OfflineFlags extends LogFlags, ModelFlags {
  gamma?: number;
  horizon?: number;
}

/** Adds the options that `train`, `tune` and `evaluate` share. */
export function withOfflineOptions(command: Command): Command {
  command
    .argument("<log>", "an event log or a decision log")
    .option("--gamma <x>", "the discount for each step (default: 0.95)", parseNumber)
    .option(
      "--horizon <n>",
      "how many steps of each episode the verdict covers",
      parsePositiveCount,
    );
  return withLogOptions(withModelOptions(command));
}

/** The configuration file's settings, overridden by the flags. */
export async function readSettings({
  config,
  seed,
  gamma,
  horizon,
}: OfflineFlags): Promise<OfflineConfig> {
  const { checkOfflineConfig, offlineConfig } = await import("@lp/pipeline");
  const settings = withDefaults(await loadConfig(config, offlineConfig), { seed, gamma, horizon });
  // Its defaults are left out, as a saved policy and a shard have their own.
  checkOfflineConfig(settings);
  return settings;
}

export interface TrainingFlags extends OfflineFlags {
  catalog?: string;
  steps?: number;
}

export function withTrainingOptions(command: Command): Command {
  command
    .option("--catalog <file>", "the items of an event log, with their skills and difficulties")
    .option(
      "--steps <n>",
      "gradient steps of the Q ensemble (default: by the log's size)",
      parsePositiveCount,
    );
  return withOfflineOptions(command);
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
  const { catalog } = await loadCourse(flags, job, path);
  const { kind, columns } = await loadLog(path, flags, job);
  if (catalog && kind === "decisions")
    throw new OptionError(`${path} is a decision log, which has no items. Leave out --catalog.`);
  return { source: columns, config, options: { ...config, catalog, ...job } };
}
