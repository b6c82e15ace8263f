import { expect, test } from "vitest";
import { Kss, kssReferences, scoreKssReference } from "../src/index.ts";
import { study } from "../src/kss/learner.ts";
import { neighbours, spread } from "../src/kss/structure.ts";

// Every expected figure was measured on EduSim 0.0.2.

test("the gate and the spread of growth", () => {
  expect(neighbours.map((list) => list.join("")).join(" ")).toBe(
    "012 0123 01248 0134 01234589 459 67 678 023456789 245789",
  );
  expect(spread[0]).toEqual([1, 0.5, 0.5, 0.25, 0.375, 0, 0, 0, 0.4375, 0.21875]);
  expect(spread[5]).toEqual([0, 0, 0, 0, 0.5, 1, 0, 0, 0.25, 0.625]);
});

test("a worked example, with one gated step", () => {
  const abilities = [4, -1.1, -2.2, -0.3, -3.4, -0.5, -1.6, -2.7, -0.8, -1.9];
  const learner = { abilities, targets: [], last: -1 };
  const steps = [0, 1, 6, 3].map((concept) => [study(learner, concept).correct, learner.last]);
  expect(steps).toEqual([
    [true, 0],
    [true, 1],
    [false, 1],
    [false, 3],
  ]);
  const expected = [
    4.5, 0.924102, -1.95, 0.748449, -2.750775, -0.5, -1.6, -2.7, -0.350388, -1.675194,
  ];
  expect(abilities).toEqual(expected.map((value) => expect.closeTo(value, 5)));
});

test.each([
  ["uniform", "A", 20, 0.122],
  ["uniformOverGate", "A", 20, 0.345],
  ["uniformOverGate", "A", 5, 0.07],
  ["firstFailed", "A", 20, 0.001],
  ["oracle", "A", 20, 0.014],
  ["routedOracle", "A", 20, 0.724],
  ["routedOracle", "A", 10, 0.36],
  ["uniform", "B", 20, 0.089],
  ["routedOracle", "B", 20, 0.953],
])("%s, order %s, %i steps: E_p is %f", (name, order, steps, expected) => {
  const score = scoreKssReference(new Kss({ order, steps }), kssReferences[name], 3000);
  expect(Math.abs(score - expected)).toBeLessThan(0.01);
});

test.each([
  ["A", 0.963, 0.069],
  ["B", 1.403, 0.138],
])("the warm-up under order %s", (order, passed, correct) => {
  const kss = new Kss({ order });
  const sums = { passed: 0, correct: 0 };
  for (let seed = 0; seed < 4000; seed++) {
    kss.reset({ seed });
    sums.passed += kss.targetsPassed();
    sums.correct += kss.history.filter((record) => record.correct).length / kss.history.length;
  }
  expect(sums.passed / 4000).toBeCloseTo(passed, 1);
  expect(sums.correct / 4000).toBeCloseTo(correct, 2);
});

test("the mask, replayed from the records, is the true gate; an ended episode refuses a step", () => {
  const kss = new Kss({ steps: 10 });
  kss.reset({ seed: 3 });
  for (let concept = 0; concept < 10; concept++) {
    const { mask } = kss.step(concept).observation;
    expect([...mask.keys()].filter((at) => mask[at])).toEqual(neighbours[kss.learner.last]);
  }
  expect(() => kss.step(0)).toThrow("reset");
});
