import { useBackend } from "@lp/tensor";
import { expect, test } from "vitest";
import { runSeed } from "../src/experiment.ts";
import { quality } from "../src/ranking.ts";
import { interval, settlingRound, summarize } from "../src/summary.ts";

test("eqs. 24 and 25 on worked examples", () => {
  expect(quality([2, 0, 1], [1], [0, 1, 0])).toEqual({ accuracy: 0, ndcg: 0.5 });
  expect(quality([1, 2, 0], [0, 1, 2], [1, 3, 2])).toEqual({ accuracy: 1, ndcg: 1 });
  expect(quality([], [1], [0, 1])).toEqual({ accuracy: 0, ndcg: 0 });
});

test("five seeds give a t interval with four degrees of freedom", () => {
  expect(interval([1, 2, 3, 4, 5], 3)).toBe("3.000 ± 1.963");
});

test("a curve settles once ten rounds are near its end", () => {
  expect(settlingRound([...Array(20).fill(0), ...Array(80).fill(1)])).toBe(30);
});

test("in a small run, both learning rules beat the logger and fall short of the oracle", async () => {
  await useBackend("simd", { threads: 1 });
  const names = ["Logging policy", "One-step oracle", "DQN", "PPO"];
  const results = [];
  for await (const result of runSeed(1, names, { learners: 80, rounds: 4, onlineRounds: 1 }))
    results.push(result);
  const [logger, oracle, ...learned] = results.map(({ paths }) => paths.masteryGain);
  for (const gain of learned)
    expect(gain).toSatisfy((value) => value > 1.5 * logger && value < oracle);
  expect(summarize(results, names)).not.toMatch(/NaN|undefined/);
});
