import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { hashText } from "@lp/core";
import { simulateLog } from "./log.ts";
import { findSpark, runOnSpark } from "./spark.ts";

const [shards, trials, steps] = [4, 2, 100];
const folder = mkdtempSync(join(tmpdir(), "lp-spark-"));
const log = join(folder, "decisions.csv");
const { columns, rows, trueImprovement } = simulateLog(1000);

function lp(options: readonly string[], input = ""): string {
  return execFileSync("lp", options, {
    input,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 28,
  }).trim();
}

/** What the scripts in `sql/` do, with a process for each partition. */
function runLocally(): string[] {
  const partials = Array.from({ length: shards }, (_, shard) => {
    const own = rows.filter(([learner]) => hashText(String(learner)) % shards === shard);
    return lp(
      ["evaluate", "-", "--partial", "--columns", columns.join()],
      own.map((row) => row.join("\t")).join("\n"),
    );
  });
  const tuned = Array.from({ length: trials }, (_, trial) =>
    lp(["tune", log, "--trial", "--steps", `${steps}`], `${trial}`),
  );
  return [lp(["evaluate", "-", "--merge", "--json"], partials.join("\n")), ...tuned];
}

function show(label: string, line: string): void {
  const { value, lower, upper } = JSON.parse(line).improvement;
  console.log(
    `  ${label.padEnd(20)}${value.toFixed(6)} [${lower.toFixed(6)}, ${upper.toFixed(6)}]`,
  );
}

try {
  writeFileSync(log, [columns, ...rows].join("\n"));
  const sparkSql = findSpark();
  console.log(
    sparkSql
      ? "Running on Spark, with two executor processes."
      : "Spark was not found, so local processes stand in for it. To use it, install Java 17 and\nconda-forge's pyspark, and put spark-sql on the path or set SPARK_HOME.",
  );
  const variables = { log, columns: columns.join(), shards, trials, steps };
  const [merged, ...tuned] = sparkSql
    ? runOnSpark(sparkSql, ["evaluate.sql", "tune.sql"], variables, folder)
    : runLocally();

  console.log(`\nImprovement of the target policy, from ${rows.length} simulated decisions`);
  show(`${shards} shards, merged`, merged);
  show(
    "one process",
    lp(["evaluate", "-", "--merge", "--json"], lp(["evaluate", log, "--partial"])),
  );
  console.log(`  ${"true".padEnd(20)}${trueImprovement.toFixed(6)}`);
  console.log("\nImprovement of each tuning trial, on the validation learners");
  for (const line of tuned) show(`trial ${JSON.parse(line).trial}`, line);
} finally {
  rmSync(folder, { recursive: true });
}
