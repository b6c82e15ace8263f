import { selectEpisodes } from "@lp/core";
import { Accumulator, evaluate } from "@lp/ope";
import { episodes } from "@lp/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { asEpisodes, expectAlike, scenario, times } from "./helpers.ts";

const options = { gamma: 0.9, seed: 3, resamples: 40 };
const shipped = (accumulator) => Accumulator.fromJSON(JSON.parse(JSON.stringify(accumulator)));
const merged = (parts) =>
  parts.reduce(
    (all, part) => all.merge(shipped(new Accumulator(options).add(part))),
    new Accumulator(options),
  );

test("shards merged in any order give the estimates of one pass", () => {
  fc.assert(
    fc.property(episodes(), fc.nat(12), (log, cut) => {
      const values = ({ estimates }) => Object.values(estimates).map(({ value }) => value);
      expectAlike(
        values(merged([log.slice(cut), log.slice(0, cut)]).result()),
        values(evaluate(log, options)),
      );
    }),
    { numRuns: 20 },
  );
});

test("the whole result survives learners who are split between shards", () => {
  const log = {
    ...scenario("stamina", 0.4, { dropout: 0.2, cutOff: 0.3 }).logOf(1500, 1, { episodes: 3 }),
    state: new Float32Array(0),
    stateSize: 0,
  };
  const label = (part) => ({
    ...part,
    strata: Array.from(part.episodeLearner, (learner) => `group ${learner % 2}`),
  });
  const shards = [2, 0, 1].map((shard) =>
    label(selectEpisodes(log, (episode) => episode % 3 === shard)),
  );
  expectAlike(merged(shards).result(), evaluate(label(log), options));
});

test("shards whose weights differ beyond the range of a number still merge", () => {
  const log = asEpisodes(
    [0.001, 0.9, 0.001, 0.001].map((propensity, reward) =>
      times(150, () => ({ action: 0, reward, propensity, targetProbs: [0.5, 0.5] })),
    ),
  );
  const expected = evaluate(log, options).estimates.snips.value;
  for (const parts of [
    [[log[1]], log.toSpliced(1, 1)],
    [log.toSpliced(1, 1), [log[1]]],
  ]) {
    expect(merged(parts).result().estimates.snips.value).toBeCloseTo(expected, 10);
  }
});

test("its size does not grow with the log, and it holds no identifiers", () => {
  const { logOf } = scenario("stamina", 0.4);
  const accumulator = new Accumulator().add(logOf(20_000));
  const before = JSON.stringify(accumulator).length;
  const text = JSON.stringify(accumulator.add(logOf(60_000, 2, { firstLearner: 20_000 })));
  expect(text.length).toBeLessThan(1.1 * before);
  expect(text).not.toMatch(/"s\d+"/);
  expect(accumulator.result({ resamples: 0 }).diagnostics.learners).toBe(80_000);
});

test("what does not belong is refused, and changes nothing", () => {
  const log = scenario("stamina", 0.4).logOf(60);
  const accumulator = new Accumulator(options).add(log);
  const before = JSON.stringify(accumulator);
  expect(() => accumulator.add({ ...log, q: undefined })).toThrow(/with q.*without q/);
  expect(() => accumulator.add({ ...log, propensity: undefined })).toThrow(/propensity/);
  expect(() => accumulator.add({ ...log, reward: log.reward.with(200, Number.NaN) })).toThrow(
    /row 201/,
  );
  expect(() => accumulator.merge(new Accumulator())).toThrow(/share their gamma/);
  expect(JSON.stringify(accumulator)).toBe(before);
  expect(() => Accumulator.fromJSON({ ...JSON.parse(before), table: {} })).toThrow(
    /whole accumulator/,
  );
  expect(() => new Accumulator().result()).toThrow(/no decisions/);
});

test("an option that an accumulator would pass over is refused", () => {
  expect(() => new Accumulator({ confounding: 2 })).toThrow(/no option "confounding"/);
  expect(() => new Accumulator().result({ level: 0.99 })).toThrow(/no option "level"/);
});
