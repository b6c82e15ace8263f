/** `pnpm bench reading [LEARNERS] [RUNS]`: from a CSV file to finished states, beside bare DuckDB. */
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { readLog } from "@lp/io";
import { prepareEvents } from "@lp/pipeline";
import { measureLp } from "../command.ts";
import { median, time } from "../timing.ts";

const [learners = "16080", runs = "3"] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "lp-"));
const file = join(folder, "events.csv");

/** Reads every column and numbers each learner's sessions, and leaves the result in DuckDB. */
async function sessionize(): Promise<void> {
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  await connection.run(
    `create table sessions as
     select *, count_if(gap > interval 25 minutes) over (partition by student_id order by timestamp) as session
     from (select *, timestamp - lag(timestamp) over (partition by student_id order by timestamp) as gap
           from read_csv($file))`,
    { file },
  );
  connection.closeSync();
  instance.closeSync();
}

interface Run {
  events: number;
  reading: number;
  total: number;
  /** Milliseconds on all cores together. */
  processor: number;
  /** The process's peak so far, in kilobytes. */
  memory: number;
}

async function readAndPrepare(): Promise<Run> {
  const [start, usage] = [performance.now(), process.cpuUsage()];
  const log = await readLog(file);
  const reading = performance.now() - start;
  if (log.kind !== "events") throw new Error("Expected an event log.");
  prepareEvents(log.columns);
  const { user, system } = process.cpuUsage(usage);
  const total = performance.now() - start;
  return {
    events: log.columns.length,
    reading,
    total,
    processor: (user + system) / 1000,
    memory: process.resourceUsage().maxRSS,
  };
}

try {
  measureLp("simulate", "--learners", learners, "--no-propensities", "--out", file);

  const results: (Run & { bare: number })[] = [];
  for (let run = 0; run < Number(runs); run++) {
    results.push({
      ...(await readAndPrepare()),
      bare: await time(sessionize, 1, 0),
    });
  }
  const [bare, reading, total, processor] = (
    ["bare", "reading", "total", "processor"] as const
  ).map((key) => median(results.map((result) => result[key])) / 1000);
  const [{ events, memory }] = results;
  console.log(
    `${events.toLocaleString("en-US")} events, ${(statSync(file).size / 1e6).toFixed(0)} MB of CSV`,
  );
  console.log(`bare DuckDB window query  ${bare.toFixed(2)} s`);
  console.log(`readLog                   ${reading.toFixed(2)} s`);
  console.log(
    `finished states           ${total.toFixed(2)} s, ${(total / bare).toFixed(1)} times the bare query`,
  );
  console.log(`processor time            ${processor.toFixed(1)} s`);
  console.log(`peak memory of one run    ${((memory * 1024) / 1e9).toFixed(2)} GB`);
} finally {
  rmSync(folder, { recursive: true });
}
