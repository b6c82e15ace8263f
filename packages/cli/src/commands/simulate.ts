import { createWriteStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { checkNumber, type JobOptions, OptionError } from "@lp/core";
import type { Platform, ProblemName } from "@lp/simulator";
import { Command } from "commander";
import { jsonOption, parseCount, seedOption } from "../options.ts";
import {
  catalogCsv,
  csvHeader,
  csvRows,
  decisionLayout,
  eventLayout,
  prerequisitesCsv,
} from "../simulated-csv.ts";
import { print, withProgress } from "../terminal.ts";

type Simulator = typeof import("@lp/simulator");

interface Flags {
  out?: string;
  learners?: number;
  sessions?: number;
  seed?: number;
  exploration?: number;
  propensities: boolean;
  effect: boolean;
  catalogOut?: string;
  prerequisitesOut?: string;
  json?: boolean;
}

interface Summary {
  learners: number;
  sessions: number;
  /** Counted as the log is written. */
  rows: number;
  actions: readonly string[];
  /** Exact discounted returns, for the small problems. */
  truth?: { gamma: number; horizon: number; logger: number; greedy: number; best: number };
}

interface Simulation {
  summary: Summary;
  chunks: Iterable<string>;
  platform?: Platform;
}

export function simulateCommand(): Command {
  return new Command("simulate")
    .description("write a simulated log, as CSV")
    .argument(
      "[source]",
      "an event log: tutoring or english; or a decision log with known values: feedback, stamina, misconception, challenge, prerequisites, ladder, spacing or random-N",
      "tutoring",
    )
    .option("--out <file>", "where to write the log (default: standard output)")
    .option("--learners <n>", "how many learners (default: 2000; english: 816)", parseCount)
    .option("--sessions <n>", "for each learner (default: 8; english: 6; others: 1)", parseCount)
    .option("--exploration <share>", "how often the logging policy chooses at random", Number)
    .option("--no-propensities", "leave out the propensities, and an event log's actions")
    .option("--no-effect", "make every choice as good as any other")
    .option("--catalog-out <file>", "also write the catalog")
    .option("--prerequisites-out <file>", "also write the prerequisites")
    .addOption(seedOption())
    .addOption(jsonOption())
    .action(simulate);
}

async function simulate(source: string, flags: Flags): Promise<void> {
  const { out, catalogOut, prerequisitesOut } = flags;
  // Checked before any file is opened, so that a mistake overwrites nothing.
  checkNumber("--learners", flags.learners ?? 1, { min: 1 });
  checkNumber("--sessions", flags.sessions ?? 1, { min: 1, max: 10_000 });
  checkOutputs(flags);
  const simulator = await import("@lp/simulator");
  const summary = await withProgress(async (job) => {
    const isPlatform = source === "tutoring" || source === "english";
    const create = isPlatform ? simulatePlatform : simulateProblem;
    // A bar would be drawn among the rows on a terminal.
    const { summary, chunks, platform } = create(simulator, source, flags, out ? job : {});
    if (!platform && (catalogOut || prerequisitesOut)) {
      throw new OptionError("Only tutoring and english have a catalog and prerequisites.");
    }
    await (out ? pipeline(chunks, createWriteStream(out)) : writeToOutput(chunks));
    if (platform && catalogOut) await writeFile(catalogOut, catalogCsv(platform));
    if (platform && prerequisitesOut) await writeFile(prerequisitesOut, prerequisitesCsv(platform));
    return summary;
  });
  if (out) print({ source, file: out, ...summary }, flags.json, describe);
}

function checkOutputs({ out, catalogOut, prerequisitesOut, json }: Flags): void {
  if (json && !out) {
    throw new OptionError("--json needs --out, since the log would go to standard output too.");
  }
  const files = [out, catalogOut, prerequisitesOut].filter((file) => file !== undefined);
  const misnamed = files.find((file) => /\.(tsv|jsonl?|ndjson|parquet|gz|zst|xlsx)$/i.test(file));
  if (misnamed) throw new OptionError(`${misnamed} would hold CSV. Give it a name ending in .csv.`);
  if (new Set(files.map((file) => resolve(file))).size < files.length) {
    throw new OptionError("The log, the catalog and the prerequisites each need their own file.");
  }
}

function simulatePlatform(
  { englishCourse, simulateHistories, tutoringPlatform }: Simulator,
  source: string,
  { exploration, effect, seed, ...flags }: Flags,
  { onProgress }: JobOptions,
): Simulation {
  if (source === "english" && !effect) throw new OptionError("english has no --no-effect variant.");
  const platform =
    source === "english"
      ? englishCourse({ exploration })
      : tutoringPlatform({ exploration, choicesMatter: effect });
  const { learners = platform.usual.learners, sessions = platform.usual.sessions } = flags;
  const histories = simulateHistories(platform, { learners, sessions, seed });
  const summary = { learners, sessions: learners * sessions, rows: 0, actions: platform.actions };
  const layout = eventLayout(platform, flags.propensities);
  function* chunks(): Generator<string> {
    yield csvHeader(layout);
    let done = 0;
    for (const history of histories) {
      yield csvRows(layout, history);
      summary.rows += history.length;
      onProgress?.({ stage: "Simulating learners", done: ++done, total: learners });
    }
  }
  return { summary, chunks: chunks(), platform };
}

function simulateProblem(
  simulator: Simulator,
  source: string,
  { learners = 2000, sessions = 1, exploration, effect, propensities, seed }: Flags,
  { onProgress }: JobOptions,
): Simulation {
  const { bestPolicy, exactValue, greedyPolicy, problemNames, tabularProblem } = simulator;
  const member = /^random-(\d{1,15})$/.exec(source)?.[1];
  if (member === undefined && !problemNames.includes(source as ProblemName)) {
    throw new OptionError(
      `There is no simulator named ${JSON.stringify(source)}. Choose tutoring, english, ${problemNames.join(", ")}, or random-N with a number for N.`,
    );
  }
  const which = member === undefined ? (source as ProblemName) : Number(member);
  const problem = tabularProblem(which, { exploration, actionsMatter: effect });
  const [logger, greedy, best] = [problem.logger, greedyPolicy(problem), bestPolicy(problem)].map(
    (policy) => exactValue(problem, policy).value,
  );
  const { gamma, horizon, actions } = problem;
  const truth = { gamma, horizon, logger, greedy, best };
  const summary = { learners, sessions: learners * sessions, rows: 0, actions, truth };
  const part = Math.ceil(10_000 / sessions);
  function* chunks(): Generator<string> {
    for (let firstLearner = 0; firstLearner < learners; firstLearner += part) {
      const size = { firstLearner, learners: Math.min(part, learners - firstLearner) };
      const options = { ...size, episodes: sessions, propensities, seed };
      const columns = simulator.decisionColumns(simulator.simulateDecisions(problem, options));
      const layout = decisionLayout(columns);
      yield (firstLearner === 0 ? csvHeader(layout) : "") + csvRows(layout, columns.reward.keys());
      summary.rows += columns.length;
      const done = firstLearner + size.learners;
      onProgress?.({ stage: "Simulating learners", done, total: learners });
    }
  }
  return { summary, chunks: chunks() };
}

async function writeToOutput(chunks: Iterable<string>): Promise<void> {
  try {
    await pipeline(chunks, process.stdout, { end: false });
  } catch (error) {
    // A reader such as `head` may stop early.
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
  }
}

function describe({ file, rows, learners, sessions, truth }: Summary & { file: string }): string {
  const [a, b, c] = [rows, learners, sessions].map((count) => count.toLocaleString("en-US"));
  const written = `Wrote ${a} simulated rows to ${file}: ${b} learners, ${c} sessions.`;
  if (!truth) return written;
  const [logger, greedy, best] = [truth.logger, truth.greedy, truth.best].map((value) =>
    value.toFixed(3),
  );
  return `${written}\nTrue returns: logging policy ${logger}, one-step greedy ${greedy}, best ${best}.`;
}
