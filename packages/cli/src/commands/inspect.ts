import { type DecisionColumns, type EventColumns, type JobOptions, mean, percent } from "@lp/core";
import type { Reading } from "@lp/io";
import { Command } from "commander";
import { type LogFlags, loadLog, withLogOptions } from "../log-options.ts";
import { jsonOption } from "../options.ts";
import { figure, print, withProgress } from "../terminal.ts";

/** What a log holds. With those in `dropped`, its `events` add up to its `rows`. */
interface Inspection extends Reading, Contents {
  kind: string;
}

interface Contents {
  events: number;
  learners: number;
  items: number;
  skills: number;
  correctRate: number | null;
  dropped: Record<string, number>;
  answers?: number;
  /** Events that were kept, though they lack a value. */
  missing?: Record<string, number>;
  firstTime?: string;
  lastTime?: string;
  episodes?: number;
  actions?: readonly string[];
  stateSize?: number;
  meanReward?: number;
}

export function inspectCommand(): Command {
  const command = new Command("inspect")
    .description("say what was read from a log, and what was mapped, assumed and dropped")
    .argument("<log>", "a file, a folder, or a pattern in quotes")
    .addOption(jsonOption());
  return withLogOptions(command).action(
    async (path: string, flags: LogFlags & { json?: boolean }) => {
      const result = await withProgress(async (job): Promise<Inspection> => {
        // The result lists the assumptions itself.
        const { kind, columns, reading } = await loadLog(path, flags, {
          onProgress: job.onProgress,
        });
        const contents =
          kind === "events" ? await inspectEvents(columns) : await inspectDecisions(columns, job);
        return {
          kind,
          ...reading,
          ...contents,
          dropped: { ...reading.dropped, ...contents.dropped },
        };
      });
      print(result, flags.json, describe);
    },
  );
}

async function inspectEvents(columns: EventColumns): Promise<Contents> {
  const { cleanEvents } = await import("@lp/encoding");
  const { summary, time } = cleanEvents(columns);
  const { rows: _, dropped, ...counts } = summary;
  const reasons = {
    "has no learner": dropped.missingLearner,
    "has no time": dropped.missingTimestamp,
  };
  const extreme = (pick: (a: number, b: number) => number): string | undefined =>
    time && (new Date(time.reduce((a, b) => pick(a, b))).toJSON() ?? undefined);
  return {
    ...counts,
    dropped: Object.fromEntries(Object.entries(reasons).filter(([, count]) => count > 0)),
    firstTime: extreme(Math.min),
    lastTime: extreme(Math.max),
  };
}

async function inspectDecisions(
  columns: DecisionColumns,
  { onNotice }: JobOptions,
): Promise<Contents> {
  const { encodeDecisions } = await import("@lp/encoding");
  const { log } = encodeDecisions(columns, { onNotice });
  return {
    events: log.action.length,
    learners: log.learners.length,
    items: 0,
    skills: 0,
    correctRate: null,
    dropped: {},
    episodes: log.terminal.length,
    actions: log.actions,
    stateSize: log.stateSize,
    meanReward: mean(log.reward),
  };
}

/** A line for each of our columns, and one for each numbered family. */
function describeColumns(mapped: Reading["mapped"]): string[] {
  const families = new Map<string, string[]>();
  for (const field of Object.keys(mapped)) {
    const family = field.replace(/\d+$/, "");
    families.set(family, [...(families.get(family) ?? []), field]);
  }
  const span = (names: readonly string[]): string =>
    names.length > 1 ? `${names[0]} … ${names.at(-1)}` : names[0];
  const lines = [...families.values()].map((fields) => {
    fields.sort(new Intl.Collator("en", { numeric: true }).compare);
    return { ours: span(fields), yours: span(fields.map((field) => mapped[field].join(" + "))) };
  });
  const width = Math.max(...lines.map(({ ours }) => ours.length));
  return lines.map(({ ours, yours }) => `${ours.padEnd(width)}  ← ${yours}`);
}

function factsOf(result: Inspection): Record<string, string> {
  const { emptyRows, correctRate, firstTime, lastTime } = result;
  const Rows = figure(result.rows) + (emptyRows > 0 ? ` (and ${figure(emptyRows)} empty)` : "");
  if (result.kind === "decisions") {
    return {
      Rows,
      Decisions: figure(result.events),
      Learners: figure(result.learners),
      Episodes: figure(result.episodes),
      Actions: figure(result.actions?.length),
      Features: figure(result.stateSize),
      Reward: `${result.meanReward?.toPrecision(4)} on average`,
    };
  }
  return {
    Rows,
    Events: figure(result.events),
    Learners: figure(result.learners),
    Items: figure(result.items),
    Skills: figure(result.skills),
    Correct:
      correctRate === null
        ? "nothing is assessed"
        : `${percent(correctRate, 1)} of ${figure(result.answers)} answers`,
    Times: firstTime ? `${firstTime} to ${lastTime}` : "none",
  };
}

function describe(result: Inspection): string {
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? ["", title, ...lines.map((line) => `  ${line}`)] : [];
  const counts = (entries: Record<string, number> = {}, word: (key: string) => string): string[] =>
    Object.entries(entries).flatMap(([key, count]) =>
      count > 0 ? `${figure(count).padStart(9)}  ${word(key)}` : [],
    );
  const { kind, files } = result;
  return [
    `${result.path}: ${kind === "events" ? "an event" : "a decision"} log${files > 1 ? ` in ${figure(files)} files` : ""}`,
    ...Object.entries(factsOf(result)).map(([name, fact]) => `  ${name.padEnd(11)}${fact}`),
    ...section("Columns", describeColumns(result.mapped)),
    ...section("Not read", result.ignored.length > 0 ? [result.ignored.join(", ")] : []),
    ...section("Assumed", result.assumptions),
    ...section(
      "Dropped",
      counts(result.dropped, (reason) => `where the row ${reason}`),
    ),
    ...section(
      "Kept, with a gap",
      counts(result.missing, (name) => `with no ${name}`),
    ),
  ].join("\n");
}
