import { Random, textColumn } from "@lp/core";
import { expect, test } from "vitest";
import { fingerprint, overlaps } from "../src/offline/fingerprint.ts";

/** One decision for every learner in each round, so that more rounds extend the same histories. */
function logOf({ rounds, from = 0, seed = 1, learners = 600, share = 0.5, rewards = 1 }) {
  const random = Random.fromSeed(seed);
  const rows = Array.from({ length: rounds * learners }, (_, row) => ({
    learner: `u${row % learners}`,
    action: random.uniform() < share ? "0" : "1",
    reward: random.integer(rewards),
  })).slice(from * learners);
  return {
    length: rows.length,
    learner: textColumn(rows.map(({ learner }) => learner)),
    action: textColumn(rows.map(({ action }) => action)),
    reward: Float64Array.from(rows, ({ reward }) => reward),
    stateSize: 0,
    state: new Float64Array(0),
  };
}

test.each([
  [0, 4],
  [0, 5],
  [0, 44],
  [1, 4],
  [3, 7],
])("rounds 0 to 4 are recognised in a window from %i to %i", (from, rounds) => {
  for (const rewards of [1, 2, 1000]) {
    const sketch = fingerprint(logOf({ rounds: 4, rewards }));
    expect(overlaps(sketch, logOf({ rounds, from, rewards }))).toBe(true);
  }
});

test("learners are recognised where nearly all of them were given the same action", () => {
  const log = logOf({ rounds: 1, share: 0.97 });
  expect(overlaps(fingerprint(log), log)).toBe(true);
});

test.each([
  [1, 2],
  [4, 10],
  [9, 1000],
])(
  "other learners of the same names, with %i decisions and %i rewards, seldom are",
  (rounds, rewards) => {
    const sketch = fingerprint(logOf({ rounds, rewards }));
    const seeds = Array.from({ length: 20 }, (_, index) => index + 2);
    const mistaken = seeds.filter((seed) => overlaps(sketch, logOf({ rounds, rewards, seed })));
    expect(mistaken.length).toBeLessThanOrEqual(2);
  },
);

test("events are recognised in any order, and the same learners' later ones are not", () => {
  const events = (day) =>
    Array.from({ length: 500 }, (_, row) => ({
      learner: `u${row % 50}`,
      item: "x",
      outcome: 1,
      time: 1.7e12 + day * 864e5 + row,
    }));
  const sketch = fingerprint(events(0));
  expect([
    overlaps(sketch, events(0).reverse().slice(0, 100)),
    overlaps(sketch, events(1)),
  ]).toEqual([true, false]);
});
