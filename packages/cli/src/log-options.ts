import { type EventColumns, type JobOptions, LogError, LpError } from "@lp/core";
import type { Log, LogFiles, LogOptions } from "@lp/io";
import { type Command, InvalidArgumentError, Option } from "commander";
import { collect, parseNumber } from "./options.ts";
import { isStore, loadStoreLog } from "./store-log.ts";

/** What {@link withLogOptions} adds to a command's options. */
export type LogFlags = Omit<LogOptions, keyof JobOptions>;

/** Adds the options that say how to read any table, with an `example` of a mapping. */
export function withTableOptions(command: Command, heading: string, example: string): Command {
  return command
    .optionsGroup(heading)
    .option("--map <ours=yours>", `name your columns, as in ${example}`, parseMap)
    .option("--columns <names>", "the columns of a file with no header", (text) => text.split(","))
    .addOption(new Option("--decimal <mark>", "how to read 1,234").choices([".", ","]))
    .option("--encoding <name>", "such as windows-1252 (default: utf-8)");
}

/** Adds the options that say how to read a log. Add them last, as they have their own heading. */
export function withLogOptions(command: Command): Command {
  const choice = (flags: string, description: string, choices: string[]): Option =>
    new Option(flags, description).choices(choices);
  return withTableOptions(command, "Reading the log:", "student_id=user,content_id=item")
    .option("--preset <name>", "a platform's export, or none (default: from the header)")
    .addOption(
      choice("--kind <kind>", "the kind of log (default: from the header)", [
        "events",
        "decisions",
      ]),
    )
    .option("--score-max <n>", "the score of a perfect answer (default: 1)", parseNumber)
    .addOption(choice("--date-order <order>", "how to read 03/04/2025", ["dmy", "mdy", "ymd"]))
    .option("--time-zone <zone>", "the zone of times that state none (default: UTC)")
    .addOption(
      choice("--time-unit <unit>", "the unit of numeric times", ["s", "ms", "us", "ns", "days"]),
    )
    .option("--skill-separator <text>", "what separates skills (default: ;)")
    .option("--missing <text>", "another spelling of no value, such as -1", collect);
}

/** Reads a log of either kind, and passes on what was assumed about it. */
export async function loadLog(path: string, flags: LogFlags, job: JobOptions): Promise<Log> {
  if (await isStore(path)) return loadStoreLog(path, job);
  const { readLog } = await import("@lp/io");
  return untilInterrupted((signal) => readLog(path, { ...flags, ...job, signal }));
}

/** Opens a log that may not fit in memory, for as long as `work` runs. */
export async function openLog<Result>(
  path: string,
  flags: LogFlags,
  job: JobOptions,
  work: (files: LogFiles) => Promise<Result>,
): Promise<Result> {
  const { withLogFiles } = await import("@lp/io");
  return untilInterrupted((signal) => withLogFiles(path, { ...flags, ...job, signal }, work));
}

/** Turns Ctrl-C into a rejection, so that any temporary copy of a log is removed. */
export async function untilInterrupted<Result>(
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

/** Reads a log for a command that needs events. */
export async function loadEvents(
  path: string,
  flags: LogFlags,
  job: JobOptions,
): Promise<EventColumns> {
  const log = await loadLog(path, { kind: "events", ...flags }, job);
  if (log.kind === "events") return log.columns;
  throw new LogError({ file: path }, "this command needs an event log", "Leave out --kind");
}

function parseMap(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  // A column's own name may hold a comma, so one starts a pair only before `name=`.
  const pairs = text.split(/,(?=\s*[\w*]+\s*=)/).map((pair) => {
    const [, ours, yours] = /^\s*([^=]+?)\s*=\s*(.*?)\s*$/s.exec(pair) ?? [];
    if (ours === undefined)
      throw new InvalidArgumentError("Expected pairs such as student_id=user.");
    return [ours, yours];
  });
  return { ...earlier, ...Object.fromEntries(pairs) };
}
