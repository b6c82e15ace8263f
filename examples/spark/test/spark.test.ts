import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter } from "node:path";
import { expect, test, vi } from "vitest";
import { bin, lpJson, scratch } from "../../../packages/cli/test/lp.ts";
import { simulateLog } from "../src/log.ts";
import { findSpark, runOnSpark } from "../src/spark.ts";

const path = scratch();
const sparkSql = findSpark();

test.skipIf(!sparkSql && !process.env.LP_REQUIRE_ALL)(
  "two Spark executors give the estimates, intervals and trials of one process",
  { timeout: 400_000 },
  () => {
    expect(sparkSql, "spark-sql").toBeDefined();
    const { columns, rows } = simulateLog(400);
    const log = path("decisions.csv");
    writeFileSync(log, [columns, ...rows].join("\n"));
    // This `lp` notes which executor started it.
    const wrapper = `#!/bin/sh\necho $PPID >> "${path("executors")}"\nexec "${process.execPath}" "${bin}" "$@"\n`;
    writeFileSync(path("lp"), wrapper, { mode: 0o755 });
    vi.stubEnv("PATH", `${path()}${delimiter}${process.env.PATH}`);

    const variables = { log, columns: columns.join(), shards: 3, trials: 2, steps: 5 };
    const [merged, ...trials] = runOnSpark(
      sparkSql,
      ["evaluate.sql", "tune.sql"],
      variables,
      path(),
    );
    expect(new Set(readFileSync(path("executors"), "utf8").trim().split("\n")).size).toBe(2);

    const [actual, expected] = [JSON.parse(merged), lpJson("evaluate", log)];
    expect(actual.diagnostics.learners).toBe(400);
    const close = (estimate) =>
      Object.fromEntries(
        Object.entries(estimate).map(([key, value]) => [key, expect.closeTo(value, 9)]),
      );
    expect(Object.keys(actual.estimates)).toHaveLength(8);
    for (const [name, estimate] of Object.entries(actual.estimates)) {
      expect(estimate, name).toEqual(close(expected.estimates[name]));
      expect(actual.improvements[name], name).toEqual(close(expected.improvements[name]));
    }
    const alone = spawnSync(process.execPath, [bin, "tune", log, "--trial", "--steps", "5"], {
      input: "0\n1\n",
      encoding: "utf8",
    });
    expect(trials).toEqual(alone.stdout.trim().split("\n"));
  },
);
