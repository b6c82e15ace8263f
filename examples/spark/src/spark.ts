import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The `spark-sql` of `SPARK_HOME`, or else the one on the path. */
export function findSpark(): string | undefined {
  const { SPARK_HOME, PATH = "" } = process.env;
  const folders = SPARK_HOME ? [join(SPARK_HOME, "bin")] : PATH.split(delimiter);
  return folders.map((folder) => join(folder, "spark-sql")).find(existsSync);
}

const settings = {
  // Two executor processes with a core and a gigabyte each, both up before any work starts.
  "spark.master": "local-cluster[2,1,1024]",
  "spark.cores.max": 2,
  "spark.scheduler.minRegisteredResourcesRatio": 1,
  "spark.driver.host": "127.0.0.1",
  "spark.ui.enabled": false,
  "spark.sql.catalogImplementation": "in-memory",
};

/** Runs scripts of `sql/` on a cluster on this machine, and returns the lines of JSON they select. */
export function runOnSpark(
  sparkSql: string,
  scripts: readonly string[],
  variables: Readonly<Record<string, string | number>>,
  folder: string,
): string[] {
  const job = join(folder, "job.sql");
  writeFileSync(
    job,
    scripts.map((name) => readFileSync(new URL(`../sql/${name}`, import.meta.url))).join("\n"),
  );
  const options = [
    ...Object.entries(settings).flatMap(([name, value]) => ["--conf", `${name}=${value}`]),
    ...Object.entries(variables).flatMap(([name, value]) => ["--define", `${name}=${value}`]),
  ];
  const { status, stdout, stderr } = spawnSync(sparkSql, [...options, "-S", "-f", job], {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    env: {
      ...process.env,
      SPARK_LOCAL_IP: "127.0.0.1",
      SPARK_SCALA_VERSION: "2.13",
      JAVA_TOOL_OPTIONS: "-XX:TieredStopAtLevel=1", // The job is over before an optimizing JIT pays.
    },
  });
  if (status !== 0) throw new Error(`Spark failed:\n${stderr}`);
  return stdout.split("\n").filter((line) => line.startsWith("{"));
}
