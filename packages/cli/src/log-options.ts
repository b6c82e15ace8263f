import { type EventColumns, type JobOptions, LogError, LpError } from "@lp/core";
import type { Log, LogFiles, LogOptions, ReadOptions } from "@lp/io";
import { type Command, InvalidArgumentError, Option } from "commander";
import { isStore, loadStoreLog } from "./store-log.ts";

/** What {@link withLogOptions} adds to a command's options. */
export type LogFlags = Omit<LogOptions, keyof JobOptions>;

/** Adds the options that say how to read a log. */
export function withLogOptions(command: Command): Command {
  const options = [
    new Option(
      "--map <ours=yours>",
      "name your columns, as in student_id=user,content_id=item",
    ).argParser(parseMap),
    new Option("--preset <name>", "a platform's export, or none (default: from the header)"),
    new Option("--kind <kind>", "the kind of log (default: from the header)").choices([
      "events",
      "decisions",
    ]),
    new Option("--columns <names>", "the columns of a file with no header").argParser((text) =>
      text.split(","),
    ),
    new Option("--score-max <n>", "the score of a perfect answer (default: 1)").argParser(
      parseNumber,
    ),
    new Option("--date-order <order>", "how to read 03/04/2025").choices(["dmy", "mdy", "ymd"]),
    new Option("--time-zone <zone>", "the zone of times that state none (default: UTC)"),
    new Option("--time-unit <unit>", "the unit of numeric times").choices([
      "s",
      "ms",
      "us",
      "ns",
      "days",
    ]),
    new Option("--decimal <mark>", "how to read 1,234").choices([".", ","]),
    new Option("--skill-separator <text>", "what separates skills (default: ;)"),
    new Option("--missing <text>", "another spelling of no value, such as -1").argParser(
      (text, earlier: string[] = []) => [...earlier, text],
    ),
    new Option("--encoding <name>", "such as windows-1252 (default: utf-8)"),
  ];
  for (const option of options) command.addOption(option.helpGroup("Reading the log:"));
  return command;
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

/** The options for a catalog or a graph that was saved in the same way as the log. */
export function companionOptions(flags: LogFlags, job: JobOptions): ReadOptions {
  const { decimal, skillSeparator, missing, encoding } = flags;
  return { decimal, skillSeparator, missing, encoding, ...job };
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

function parseNumber(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Expected a number above 0.");
}
