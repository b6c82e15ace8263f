import { createWriteStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { type JobOptions, OptionError } from "@lp/core";
import type { CsvOptions, SimulatedCsv } from "@lp/simulator";
import { Command } from "commander";
import { jsonOption, parseNumber, parsePositiveCount, seedOption } from "../options.ts";
import { figure, print, withProgress } from "../terminal.ts";

interface Flags extends CsvOptions {
  out?: string;
  catalogOut?: string;
  prerequisitesOut?: string;
  json?: boolean;
}

interface Summary extends Pick<SimulatedCsv, "learners" | "sessions" | "actions" | "truth"> {
  source: string;
  file: string;
  rows: number;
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
    .option("--learners <n>", "how many learners (default: 2000; english: 816)", parsePositiveCount)
    .option(
      "--sessions <n>",
      "for each learner (default: 8; english: 6; others: 1)",
      parsePositiveCount,
    )
    .option("--exploration <share>", "how often the logging policy chooses at random", parseNumber)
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
  // All is checked before any file is opened, so that a mistake overwrites nothing.
  checkOutputs(flags);
  const { simulateCsv } = await import("@lp/simulator");
  const simulated = simulateCsv(source, flags);
  const { log: _log, catalog, prerequisites, ...facts } = simulated;
  if (!catalog && (catalogOut || prerequisitesOut))
    throw new OptionError("Only tutoring and english have a catalog and prerequisites.");
  if (catalog && catalogOut) await writeFile(catalogOut, catalog);
  if (prerequisites && prerequisitesOut) await writeFile(prerequisitesOut, prerequisites);

  let rows = 0;
  function* text({ onProgress }: JobOptions = {}): Generator<string> {
    let done = 0;
    for (const piece of simulated.log) {
      yield piece.text;
      rows += piece.rows;
      done += piece.learners;
      onProgress?.({ stage: "Simulating learners", done, total: facts.learners });
    }
  }
  // A bar would be drawn among the rows on a terminal.
  if (out === undefined) return pipeline(text(), process.stdout, { end: false });
  await withProgress((job) => pipeline(text(job), createWriteStream(out)));
  print({ source, file: out, rows, ...facts }, flags.json, describe);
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

function describe({ file, rows, learners, sessions, truth }: Summary): string {
  const written = `Wrote ${figure(rows)} simulated rows to ${file}: ${figure(learners)} learners, ${figure(sessions)} sessions.`;
  if (!truth) return written;
  const [logger, greedy, best] = [truth.logger, truth.greedy, truth.best].map((value) =>
    value.toFixed(3),
  );
  return `${written}\nTrue returns: logging policy ${logger}, one-step greedy ${greedy}, best ${best}.`;
}
