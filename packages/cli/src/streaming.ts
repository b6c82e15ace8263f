import { createReadStream, statSync } from "node:fs";
import { createInterface } from "node:readline";
import { isLpError, type JobOptions, LogError, LpError, OptionError, withDefaults } from "@lp/core";
import type { DecisionFiles } from "@lp/io";
import type { Accumulator, Evaluation } from "@lp/ope";
import { type Command, Option } from "commander";
import type { LogFlags } from "./log-options.ts";
import { isStore } from "./store-log.ts";

/** What {@link withStreamOptions} adds to a command's options. */
export interface StreamFlags {
  partial?: boolean;
  merge?: boolean;
  inMemory?: boolean;
}

type Settings = ConstructorParameters<typeof Accumulator>[0] & { actions?: readonly string[] };

type Parts = { partial: string } | { evaluation: Evaluation };

/** Logs of up to this many values are read whole, so that models can be fitted to them. */
const cellsInMemory = 20_000_000;

export function withStreamOptions(command: Command): Command {
  const options = [
    new Option("--partial", "print one shard's sums as a line, for --merge").conflicts([
      "merge",
      "policy",
    ]),
    new Option(
      "--merge",
      "evaluate the lines of --partial in the file, or in - for standard input",
    ).conflicts("policy"),
    new Option(
      "--in-memory",
      "read even a very large log whole, so that models can be fitted to it",
    ).conflicts(["partial", "merge"]),
  ];
  for (const option of options) command.addOption(option.helpGroup("Large logs:"));
  return command;
}

/**
 * Evaluates a decision log that has its own `propensity` and `target_0…`, a batch of learners at a
 * time. Without `--partial` or `--merge`, it returns `undefined` unless the log is such a one and is
 * too large to hold.
 */
export async function evaluateInParts(
  path: string,
  flags: LogFlags & StreamFlags & { policy?: string },
  { confounding = 1, ...settings }: Settings & { confounding?: number },
  job: JobOptions,
): Promise<Parts | undefined> {
  // The bounds need every step's weight, which the sums do not keep.
  if (confounding !== 1) {
    if (!flags.partial && !flags.merge) return undefined;
    throw new OptionError(
      "--partial and --merge cannot allow for confounding. Evaluate the log whole, or leave that setting out.",
    );
  }
  if (flags.merge) return { evaluation: await merge(path, settings) };
  const readsOnce = path === "-" || statSync(path, { throwIfNoEntry: false })?.isFIFO();
  if (!flags.partial && (flags.inMemory || flags.policy || readsOnce || (await isStore(path))))
    return undefined;

  // A log that turns out to be small is opened again, and its notices would come twice.
  let streaming = flags.partial ?? false;
  const onNotice = (message: string): void => (streaming ? job.onNotice?.(message) : undefined);
  const { withDecisionFiles } = await import("@lp/io");
  const read = (signal: AbortSignal): Promise<Parts | undefined> =>
    withDecisionFiles(path, { ...flags, ...job, onNotice, signal }, async (files) => {
      const mapped = files?.reading.mapped ?? {};
      const complete =
        files && "target_0" in mapped && ("propensity" in mapped || "propensity_0" in mapped);
      if (flags.partial) {
        if (complete) return { partial: JSON.stringify(await accumulate(files, settings)) };
        const remedy =
          "Add them in an earlier pass: a model fitted to one shard would differ from the next";
        throw new LogError(
          { file: path },
          "--partial needs a decision log with propensity and target_0…",
          remedy,
        );
      }
      if (!complete || files.cells <= cellsInMemory) return undefined;
      streaming = true;
      files.reading.assumptions.forEach(onNotice);
      onNotice(
        "The log is large, so it is evaluated in batches, with no model fitted to its states; --in-memory reads it whole.",
      );
      job.onProgress?.({ stage: "Sorting the log by learner", done: 0, total: 1 });
      return { evaluation: (await accumulate(files, settings)).result() };
    });
  return untilInterrupted(read);
}

/** Turns Ctrl-C into a rejection, so that the temporary copy of a large log is removed. */
async function untilInterrupted<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const stop = (): void => controller.abort(new LpError("Interrupted."));
  process.once("SIGINT", stop).once("SIGTERM", stop);
  try {
    return await work(controller.signal);
  } finally {
    process.off("SIGINT", stop).off("SIGTERM", stop);
  }
}

async function accumulate(
  files: DecisionFiles,
  { actions, ...settings }: Settings,
): Promise<Accumulator> {
  const [{ Accumulator }, { encodeDecisions }] = await Promise.all([
    import("@lp/ope"),
    import("@lp/encoding"),
  ]);
  const accumulator = new Accumulator(settings);
  for await (const columns of files.batches())
    accumulator.add(encodeDecisions(columns, { actions }).log);
  return accumulator;
}

async function merge(path: string, settings: Settings): Promise<Evaluation> {
  const { Accumulator } = await import("@lp/ope");
  const file = path === "-" ? "standard input" : path;
  const remedy = "Give the lines that lp evaluate --partial printed, with the same settings";
  const lines = createInterface({ input: path === "-" ? process.stdin : createReadStream(path) });
  let total: Accumulator | undefined;
  let row = 0;
  for await (const line of lines) {
    row++;
    if (line.trim() === "") continue;
    try {
      const saved = JSON.parse(line.trim());
      const part = Accumulator.fromJSON(saved);
      total ??= new Accumulator(withDefaults(saved.settings, settings));
      total.merge(part);
    } catch (error) {
      const problem = isLpError(error)
        ? error.message.replace(/\.$/, "")
        : "the line is not whole JSON";
      throw new LogError({ file, row }, problem, remedy);
    }
  }
  if (!total) throw new LogError({ file }, "there is nothing to merge", remedy);
  // The pieces of an episode that was split between shards would each pass for a whole one.
  if (total.toJSON().table.learners.sample.some(([, shards]) => shards > 1)) {
    const advice = "Partition the log by student_id, and give each shard's line once";
    throw new LogError({ file }, "some learners are in more than one shard", advice);
  }
  return total.result();
}
