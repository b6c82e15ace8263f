import fc from "fast-check";
import { expect, test } from "vitest";
import { learningLoad, masteryGain, pathReturn, pathReward } from "../src/index.ts";

const step = {
  gain: 0.05,
  mastery: 0.4,
  difficulty: 0.6,
  coherence: 1,
  completed: 1,
  rating: 0.75,
  load: 0.3,
  exposure: 0.5,
};
const pleasant = { ...step, gain: 0, difficulty: 0.4, rating: 1, load: 0, exposure: 0 };
const grim = {
  gain: 0,
  mastery: 0,
  difficulty: 1,
  coherence: 0,
  completed: 0,
  rating: 0,
  load: 1,
  exposure: 1,
};

test("eq. 16 averages over the covered skills only", () => {
  expect(masteryGain([0.1, 0.5, 0.2], [0.3, 0.9, 0.1], [0, 2])).toBeCloseTo(0.05, 12);
  expect(masteryGain([0.1], [0.9], [])).toBe(0);
  expect(() => masteryGain([0.1], [0.9], [1])).toThrow("NaN");
});

test("eq. 18 is itemised", () => {
  const { total, terms } = pathReward().itemize(step);
  expect(terms.map(({ value }) => value)).toEqual([0.05, 0.8, 1, 1, 0.75, 0.3, 0.5, 0]);
  expect(total).toBeCloseTo(0.5 + 0.02 * (0.8 + 1 + 1 + 0.75 - 0.3 - 0.5), 12);
});

test("eq. 9 discounts, and charges load once", () => {
  const { total, terms } = pathReturn([step, step], { gamma: 0.5 });
  expect(total).toBeCloseTo(1.5 * pathReward().total(step), 12);
  expect(terms.find(({ name }) => name === "load").contribution).toBeCloseTo(-0.009, 12);
});

test("a little learning on the worst step beats none on the most pleasant", () => {
  const reward = pathReward();
  expect(reward.total({ ...grim, gain: 0.015 })).toBeGreaterThan(reward.total(pleasant));
});

test("stalling before the goal earns less, whatever the weights and the discount", () => {
  const size = fc.nat(100).map((value) => value / 20);
  const weights = fc.record({
    difficulty_match: size,
    coherence: size,
    completion: size,
    feedback: size,
  });
  const gamma = fc.constantFrom(0.5, 0.95, 1);
  fc.assert(
    fc.property(weights, gamma, fc.integer({ min: 1, max: 19 }), (weights, gamma, delay) => {
      const options = { reward: pathReward(weights), gamma };
      const finish = (stepsSaved) => ({ ...pleasant, gain: 0.1, stepsSaved });
      const idle = Array(delay).fill({ ...pleasant, load: 0.1 });
      expect(pathReturn([...idle, finish(19 - delay)], options).total).toBeLessThan(
        pathReturn([finish(19)], options).total,
      );
    }),
  );
});

test("load rises with time and errors, and stays within 0 and 1", () => {
  const load = (timeOnTask, errorsInRow) =>
    learningLoad({ timeOnTask, usualTime: 30, errorsInRow });
  expect([load(0, 0), load(30, 0), load(NaN, 0), load(30, 2)]).toEqual([0, 0.25, 0.25, 0.5]);
  expect(load(Infinity, 1e6)).toBeLessThan(1);
});

test("a raw rating or a misspelt weight is refused", () => {
  expect(() => pathReward().total({ ...step, rating: 5 })).toThrow("rating must be");
  expect(() => pathReward({ gian: 1 })).toThrow('"gian"');
});
