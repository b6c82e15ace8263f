import { readFileSync, writeFileSync } from "node:fs";
import { readCatalog, readLog, readPrerequisites } from "@lp/io";
import {
  decisionColumns,
  englishCourse,
  simulateDecisions,
  simulateEvents,
  tabularProblem,
  tutoringPlatform,
} from "@lp/simulator";
import { expect, test } from "vitest";
import { lp, lpJson, scratch } from "./lp.ts";

const file = scratch();
const plain = (column) =>
  column.codes ? Array.from(column.codes, (code) => column.values[code]) : [...column];

async function expectFileToHold(path, expected) {
  const { columns } = await readLog(path);
  for (const [name, column] of Object.entries(expected)) {
    if (typeof column === "object") expect(plain(columns[name]), name).toEqual(plain(column));
  }
}

test("writes the tutoring log to standard output", async () => {
  const { stdout, stderr } = lp("simulate", "--learners", "3", "--seed", "7");
  expect(stderr).toBe("");
  writeFileSync(file("tutoring.csv"), stdout);
  await expectFileToHold(
    file("tutoring.csv"),
    simulateEvents(tutoringPlatform(), { learners: 3, seed: 7 }),
  );
});

test("writes the English course with its catalog and graph", async () => {
  const [log, catalog, graph] = ["english.csv", "catalog.csv", "graph.csv"].map((name) =>
    file(name),
  );
  const outputs = ["--out", log, "--catalog-out", catalog, "--prerequisites-out", graph];
  const { rows } = lpJson(
    "simulate",
    "english",
    "--learners",
    "5",
    "--no-propensities",
    ...outputs,
  );
  const course = englishCourse();
  const expected = simulateEvents(course, { learners: 5, propensities: false });
  expect(rows).toBe(expected.length);
  expect(readFileSync(log, "utf8")).not.toMatch(/action|propensity/);
  await expectFileToHold(log, expected);
  expect(await readCatalog(catalog)).toEqual(course.catalog);
  expect(await readPrerequisites(graph)).toEqual(course.prerequisites);
});

test("writes a decision log, and gives its true values", async () => {
  const { truth } = lpJson(
    "simulate",
    "random-2",
    "--learners",
    "4",
    "--sessions",
    "2",
    "--out",
    file("random.csv"),
  );
  expect(truth.best).toBeGreaterThan(truth.logger);
  const log = simulateDecisions(tabularProblem(2), { learners: 4, episodes: 2 });
  await expectFileToHold(file("random.csv"), decisionColumns(log));
});

test.each([
  [["chess"], "no simulator named"],
  [["--learners", "0"], "1 or more"],
  [["--exploration", "2"], "exploration must be"],
  [["ladder", "--catalog-out", "catalog.csv"], "Only tutoring and english"],
  [["--catalog-out", "catalog.parquet"], "would hold CSV"],
])("refuses %j, and overwrites nothing", (args, message) => {
  writeFileSync(file("kept.csv"), "kept");
  const { status, stderr } = lp("simulate", ...args, "--out", file("kept.csv"));
  expect([status, readFileSync(file("kept.csv"), "utf8")]).toEqual([1, "kept"]);
  expect(stderr).toContain(message);
});
