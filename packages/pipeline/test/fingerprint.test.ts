import { Random, textColumn } from "@lp/core";
import { encodeDecisions } from "@lp/encoding";
import { expect, test } from "vitest";
import { fingerprint, overlaps } from "../src/offline/fingerprint.ts";

/** One decision for every learner in each round, so that more rounds extend the same histories. */
function logOf({ rounds, seed = 1, learners = 600, share = 0.5 }) {
  const random = Random.fromSeed(seed);
  const rows = [...Array(rounds * learners).keys()];
  return encodeDecisions({
    length: rows.length,
    learner: textColumn(rows.map((row) => `u${row % learners}`)),
    action: textColumn(rows.map(() => (random.uniform() < share ? "0" : "1"))),
    reward: new Float64Array(rows.length),
    stateSize: 0,
    state: new Float64Array(0),
  }).log;
}

test.each([0, 1, 40])("learners are recognised after %i more decisions each", (more) => {
  expect(overlaps(fingerprint(logOf({ rounds: 4 })), logOf({ rounds: 4 + more }))).toBe(true);
});

test("learners are recognised where nearly all of them were given the same action", () => {
  const log = logOf({ rounds: 1, share: 0.97 });
  expect(overlaps(fingerprint(log), log)).toBe(true);
});

test.each([1, 4, 9])(
  "other learners of the same names, with %i decisions, seldom are",
  (rounds) => {
    const sketch = fingerprint(logOf({ rounds }));
    const seeds = Array.from({ length: 20 }, (_, index) => index + 2);
    const mistaken = seeds.filter((seed) => overlaps(sketch, logOf({ rounds, seed })));
    expect(mistaken.length).toBeLessThanOrEqual(2);
  },
);
