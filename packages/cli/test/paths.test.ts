import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lp, lpJson, scratch } from "./lp.ts";

const file = scratch();
const data = (name) => join(process.env.LP_DATA ?? "", name);
const write = (name, text) => {
  writeFileSync(file(name), text);
  return file(name);
};

test("lp trace tests on a second log, and says when it shares learners with the first", () => {
  const rows = Array.from(
    { length: 200 },
    (_, at) => `l${at % 10},i${at % 7},${Number(at % 7 < 4)}`,
  );
  const log = write("log.csv", ["student_id,content_id,correct", ...rows].join("\n"));
  const { stdout, stderr } = lp(
    "trace",
    log,
    "--test",
    log,
    "--config",
    write("quick.json", '{"maxSteps":0,"seed":1}'),
  );
  expect(stdout).toMatch(/tested on 200 answers of 10\.\n {2}AUC +1\.0000/);
  expect(stderr).toContain("10 test learner(s) are also in the training log");
});

describe.skipIf(!process.env.LP_DATA)("on public data", () => {
  test("lp trace reaches AUC 0.81 on DBE-KT22, and is calibrated", () => {
    const { auc, answers, calibrationError } = lpJson("trace", data("dbe-kt22/events.csv"));
    expect(answers).toBe(30_989);
    expect(auc).toBeGreaterThan(0.81);
    expect(calibrationError).toBeLessThan(0.015);
  });

  test("lp paths trains on EdNet, and shows a learner's way to a goal", () => {
    const log = data("ednet/events.csv");
    const config = {
      pathLength: 4,
      encoder: { stateSize: 8, resourceSize: 4, maxSteps: 5, transitionSteps: 5 },
    };
    const options = [
      "--out",
      file("ednet"),
      "--steps",
      "256",
      "--config",
      write("small.json", JSON.stringify(config)),
    ];
    expect(lpJson("paths", "train", log, ...options)).toMatchObject({
      verdict: "inconclusive",
      log: { learners: 92 },
    });
    expect(readFileSync(file("ednet", "report.html"), "utf8")).toContain("<svg");
    const plan = lpJson(
      "paths",
      "show",
      file("ednet"),
      "--log",
      log,
      "--learner",
      "u1",
      "--goal",
      "74",
      "--steps",
      "3",
    );
    expect(plan).toMatchObject({
      learner: "u1",
      events: 1082,
      goal: ["74"],
      verdict: "inconclusive",
    });
    expect(plan.steps.map(({ skills }) => skills.includes("74"))).toEqual([true, true, true]);
  });

  test("a graph that lists every link both ways is refused before any training", () => {
    const graph = ["--prerequisites", data("graphs/dbe-kt22-symmetric.csv")];
    const { status, stderr } = lp(
      "paths",
      "train",
      data("ednet/kt1/u2.csv"),
      ...graph,
      "--out",
      file("refused"),
    );
    expect(status).toBe(1);
    expect(stderr).toContain("dbe-kt22-symmetric.csv");
    expect(stderr).not.toContain("Fitting");
  });
});
