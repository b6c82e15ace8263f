import { writeFileSync } from "node:fs";
import { Random } from "@lp/core";
import { evaluate } from "@lp/ope";
import { expect, test } from "vitest";
import { lp, pipeToLp, scratch } from "./lp.ts";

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

test("shards of shuffled rows, one piped and one empty, merge into the whole log's result", () => {
  const [even, odd] = [0, 1].map((shard) => rows.filter(([learner]) => learner % 2 === shard));
  const sumPiped = (text) => pipeToLp(text, "evaluate", "-", "--partial", "--columns", columns);
  writeFileSync(path("odd.csv"), [columns, ...odd].join("\n"));
  const lines = [
    sumPiped(""),
    sumPiped(even.map((row) => row.join("\t")).join("\n")),
    lp("evaluate", path("odd.csv"), "--partial"),
  ].map(({ stdout }) => stdout);

  const { stdout } = pipeToLp(lines.join(""), "evaluate", "-", "--merge", "--seed", "3", "--json");
  const [merged, whole] = [JSON.parse(stdout), evaluate(episodes, { seed: 3 })];
  expect(merged.verdict).toBe(whole.verdict);
  for (const [name, estimate] of Object.entries(whole.estimates)) {
    for (const key of ["value", "lower", "upper"])
      expect(merged.estimates[name][key]).toBeCloseTo(estimate[key], 10);
  }
});
