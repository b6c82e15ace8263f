import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { bin, lp, lpJson, scratch } from "./lp.ts";

const file = scratch();
const write = (name, text) => {
  writeFileSync(file(name), text);
  return file(name);
};
const cql = { members: 2, hidden: 16, batchSize: 64, learningRate: 0.01, steps: 200 };
const config = write("quick.json", JSON.stringify({ cql, resamples: 100, boldness: [0.5, 1] }));
const states = write("states.csv", "state_0\n1000\n1001\n");

/** "hint" pays where state_0 is 1000, and "skip" where it is 1001. */
const rows = Array.from({ length: 2000 }, (_, row) => {
  const [state, action] = [row % 2, (row >> 1) % 2];
  return `u${row},${["hint", "skip"][action]},${Number(state === action) + (row % 7) / 10},0.5,${1000 + state}`;
});
const log = write("log.csv", ["student_id,action,reward,propensity,state_0", ...rows].join("\n"));

function refusal(...args) {
  const { status, stdout, stderr } = lp(...args);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).not.toMatch(/\n\s+at /);
  return stderr;
}

describe("a trained policy", () => {
  let result = {};
  const saved = (folder) => readFileSync(file(folder, "lp-model.json"), "utf8");
  beforeAll(() => {
    result = lpJson("train", log, "--out", file("model"), "--config", config);
  });

  test("comes with a verdict and reports", () => {
    expect(result).toMatchObject({ verdict: "deploy", horizon: 1 });
    expect(result.improvement.value).toBeCloseTo(0.485, 1);
    expect(JSON.parse(readFileSync(file("model", "report.json"), "utf8"))).toEqual(result);
    expect(readFileSync(file("model", "report.html"), "utf8")).toContain("<svg");
  });

  test("predicts in a new process, from a feature with mean 1,000", () => {
    const { actions, probabilities } = lpJson("predict", file("model"), states);
    expect(probabilities[0][actions.indexOf("hint")]).toBeCloseTo(0.985, 2);
    expect(probabilities[1][actions.indexOf("skip")]).toBeCloseTo(0.985, 2);
  });

  test("predicts from states under other names", () => {
    const named = write("named.csv", "id;level\na;1000,0\nb;1001,0\n");
    const { stdout } = lp("predict", file("model"), named, "--map", "state_0=level");
    expect(stdout).toMatch(/^p_hint\tp_skip\n0\.98\d+\t0\.01\d+\n0\.01\d+\t0\.98\d+\n$/);
  });

  test("is evaluated on the learners that it was not fitted to", () => {
    const { verdict, diagnostics } = lpJson("evaluate", log, "--policy", file("model"));
    expect([verdict, diagnostics.learners]).toEqual(["deploy", result.log.learners.test]);
  });

  test("is the same from the same seed", () => {
    lpJson("train", log, "--out", file("again"), "--config", config);
    expect(saved("again")).toBe(saved("model"));
  });

  test("is not replaced by a model of the other kind", () => {
    const events = write("events.csv", "student_id,content_id,correct\na,q,1\n");
    expect(refusal("paths", "train", events, "--out", file("model"))).toMatch(/from lp train/);
  });

  test("outlives a run that diverges", () => {
    const before = saved("model");
    const wild = write("wild.json", JSON.stringify({ cql: { ...cql, learningRate: 1000 } }));
    expect(refusal("train", log, "--out", file("model"), "--config", wild)).toMatch(/diverged/);
    expect(saved("model")).toBe(before);
  });
});

test("a policy with no state is queried with no file, or with masks alone", () => {
  lpJson("train", log, "--map", "state_0=", "--out", file("plain"), "--config", config);
  expect(lpJson("predict", file("plain")).probabilities).toEqual([
    [expect.closeTo(0.5, 0), expect.closeTo(0.5, 0)],
  ]);
  const masks = write("masks.csv", "mask_0,mask_1\n0,1\n1,0\n");
  expect(lpJson("predict", file("plain"), masks).probabilities.flat()).toEqual([0, 1, 1, 0]);
});

test.each([
  [["--config", file()], "is a folder, where a file is needed"],
  [["--config", write("percent.json", '{"confidence":95}')], "confidence must be"],
  [["--steps", "0"], "1 or more"],
  [["--gamma", "0,9"], "Expected a number"],
  [[states], "quote a pattern"],
  [["--map", "student_id=user", "content_id=item"], "Join the pairs of --map with commas"],
])("%j is refused before the log is read", (args, message) => {
  const stderr = refusal("train", log, "--out", file("refused"), ...args);
  expect(stderr).toMatch(/^lp: /);
  expect(stderr).toContain(message);
});

test.each([
  ["empty.csv", "", /empty\.csv.*empty/],
  ["column.csv", "student_id,correct\na,1\n", /column\.csv.*content_id.*--map/s],
  [
    "value.csv",
    "student_id,content_id,correct\na,x,1\na,y,maybe\n",
    /value\.csv, row 2, column "correct".*maybe/,
  ],
])("%s is refused with its place and a remedy", (name, text, message) => {
  expect(refusal("train", write(name, text), "--out", file("refused"))).toMatch(message);
  expect(existsSync(file("refused", "lp-model.json"))).toBe(false);
});

test("a search resumes from trials that ran elsewhere, past a line that was cut short", () => {
  const piped = spawnSync(process.execPath, [bin, "tune", log, "--trial", "--config", config], {
    input: "1\n",
    encoding: "utf8",
  });
  write("trials.jsonl", piped.stdout);
  appendFileSync(file("trials.jsonl"), '{"trial":0,"stu');
  const { trials, best, configFile } = lpJson(
    "tune",
    log,
    "--out",
    file(),
    "--trials",
    "2",
    "--config",
    config,
  );
  expect(trials[1]).toEqual(JSON.parse(piped.stdout));
  expect(
    readFileSync(file("trials.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).trial),
  ).toEqual([1, 0]);
  expect(JSON.parse(readFileSync(configFile, "utf8")).cql).toEqual(best.cql);
});

test.skipIf(!process.env.LP_DATA)("EdNet's 92 learners are too few for a verdict", () => {
  const events = join(process.env.LP_DATA, "ednet", "events.csv");
  const { verdict, reasons } = lpJson("train", events, "--out", file("ednet"), "--config", config);
  expect([verdict, reasons[0]]).toEqual([
    "inconclusive",
    expect.stringMatching(/Too few learners/),
  ]);
});

test("figures from too little evidence are marked, under a verdict in plain words", () => {
  const few = write(
    "few.csv",
    "student_id,action,reward,propensity,target_0,target_1\na,0,1,0.5,1,0",
  );
  const { stdout } = lp("evaluate", few);
  expect(stdout).toMatch(/^Verdict: inconclusive \(this log cannot tell/);
  expect(stdout).toMatch(/from 1 learner, .*\nThe evidence is too weak/);
});
