import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { Random } from "@lp/core";
import { evaluate } from "@lp/ope";
import { beforeAll, expect, test } from "vitest";
import { evaluateInParts } from "../src/streaming.ts";
import { bin, scratch } from "./lp.ts";

const path = scratch();
const columns = "student_id,episode,step,action,reward,propensity,target_0,target_1,q_0,q_1";
const random = Random.fromSeed(1);
const episodes = Array.from({ length: 300 }, (_, episode) => ({
  learner: `00${episode % 100}`,
  steps: Array.from({ length: 1 + random.integer(4) }, () => ({
    action: random.integer(2),
    reward: random.normal(),
    propensity: 0.5,
    targetProbs: [0.3, 0.7],
    q: [random.uniform(), random.uniform()],
  })),
}));
const rows = random.shuffle(
  episodes.flatMap(({ learner, steps }, episode) =>
    steps.map((step, time) => [learner, episode, time, ...Object.values(step).flat()]),
  ),
);

async function inParts(lines, flags, settings = {}) {
  writeFileSync(path("input"), lines.join("\n"));
  const { partial, evaluation } = await evaluateInParts(path("input"), flags, settings, {});
  return partial ?? evaluation;
}

let partials = [];
beforeAll(async () => {
  const shard = (number) => rows.filter(([learner]) => learner % 2 === number);
  const piped = spawnSync(
    process.execPath,
    [bin, "evaluate", "-", "--partial", "--columns", columns],
    {
      input: shard(0)
        .map((row) => row.join("\t"))
        .join("\n"),
      encoding: "utf8",
    },
  );
  const empty = await inParts([], { partial: true, columns: columns.split(",") });
  partials = [empty, piped.stdout.trim(), await inParts([columns, ...shard(1)], { partial: true })];
});

test("shards of shuffled rows, one piped and one empty, merge into the whole log's result", async () => {
  const merged = await inParts(partials, { merge: true }, { seed: 3 });
  const whole = evaluate(episodes, { seed: 3 });
  expect(merged.verdict).toBe(whole.verdict);
  for (const [name, estimate] of Object.entries(whole.estimates)) {
    for (const key of ["value", "lower", "upper"])
      expect(merged.estimates[name][key]).toBeCloseTo(estimate[key], 10);
  }
});

test("a merge refuses what would silently give another answer", async () => {
  const merge = (lines, settings) => inParts(lines, { merge: true }, settings);
  await expect(merge([...partials, partials[1]])).rejects.toThrow("more than one shard");
  await expect(merge(partials, { gamma: 0.5 })).rejects.toThrow("share their gamma");
  await expect(merge([partials[1], partials[2].slice(0, 500)])).rejects.toThrow(
    "row 2: the line is not whole",
  );
  await expect(merge([])).rejects.toThrow("nothing to merge");
});

test("a shard needs its own propensities", async () => {
  const lines = ["student_id,action,reward,target_0", "a,0,1,1"];
  await expect(inParts(lines, { partial: true })).rejects.toThrow("--partial needs");
});

test("a verdict from parts never drops the allowance for confounding", async () => {
  const settings = { confounding: 2 };
  await expect(inParts(partials, { merge: true }, settings)).rejects.toThrow("confounding");
  await expect(inParts([columns, ...rows], { partial: true }, settings)).rejects.toThrow(
    "confounding",
  );
});
