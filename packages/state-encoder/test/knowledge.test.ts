import { cleanEvents } from "@lp/encoding";
import fc from "fast-check";
import { expect, test } from "vitest";
import { copyKnowledge, KnowledgeModel, listItems, predictionQuality } from "../src/index.ts";
import { school } from "./school.ts";

const learning = school({ learners: 250, gain: 0.15 });
const model = KnowledgeModel.fit(cleanEvents(learning.events));
const rates = ({ saved }) => saved.plausible.map(({ rate }) => rate).sort((a, b) => a - b);
const event = fc.record({
  learner: fc.constant("a"),
  item: fc.integer({ min: 0, max: 47 }).map((item) => `i${item}`),
  outcome: fc.constantFrom(0, 0.5, 1, undefined),
});

test("it recovers the items' difficulties, the learners' spread and that they learn", () => {
  const fitted = learning.difficulty.map(
    (_, item) => model.resources[model.itemNumber(`i${item}`)].difficulty,
  );
  const errors = fitted.map((value, item) => value - learning.difficulty[item]);
  const offset = errors.reduce((sum, error) => sum + error) / 48;
  expect(
    Math.sqrt(errors.reduce((sum, error) => sum + (error - offset) ** 2, 0) / 48),
  ).toBeLessThan(0.25);
  expect(Math.abs(model.dynamics.abilityVariance - 1)).toBeLessThan(0.35);
  expect(Math.abs(model.dynamics.skillVariance - 0.49)).toBeLessThan(0.3);
  expect(rates(model)[4]).toBeGreaterThan(0.1);
});

test.each(["fixed", "random"])(
  "in %s order, easier later items are not taken for learning",
  (order) => {
    for (const seed of [1, 2]) {
      expect(
        rates(KnowledgeModel.fit(cleanEvents(school({ order, seed }).events)))[4],
      ).toBeLessThan(0);
    }
  },
);

test("luck moves mastery up as much as down, so only learning can be expected to raise it", () => {
  const still = model.withDynamics({ ...model.dynamics, rate: 0, familiarity: 0 });
  fc.assert(
    fc.property(fc.array(event), event, (history, next) => {
      const before = still.recall(history);
      const [wrong, right] = [0, 1].map((outcome) =>
        still.observe(copyKnowledge(before), { ...next, outcome }),
      );
      expect(right.gain).toBeGreaterThan(wrong.gain);
      expect(Math.abs(right.success * right.gain + (1 - right.success) * wrong.gain)).toBeLessThan(
        0.015,
      );
      expect(right.learned).toBe(0);
    }),
  );
});

test("a forecast is what observing and anticipating then find", () => {
  fc.assert(
    fc.property(fc.array(event), event, (history, next) => {
      const knowledge = model.recall(history);
      const item = model.itemNumber(next.item);
      const forecast = model.forecast(knowledge, item);
      const ahead = copyKnowledge(knowledge);
      model.anticipate(ahead, item);
      expect(model.forecast(ahead, item).mastery).toBeCloseTo(
        forecast.mastery + forecast.learned,
        9,
      );
      expect(model.observe(knowledge, next)).toMatchObject(forecast);
    }),
  );
});

test("less is learned from a repeat, before the prerequisites, or far from the edge; gains fade", () => {
  const items = [-6, 0, 6].map((difficulty, at) => ({
    ...model.resources[0],
    id: `x${at}`,
    skills: [1],
    difficulty,
  }));
  const dynamics = { ...model.dynamics, abilityMean: 0 };
  const course = (prerequisites) =>
    new KnowledgeModel({ ...model.saved, dynamics, resources: items, prerequisites });
  const open = course([[], [], [], []]);
  const knowledge = open.recall();
  const [easy, fitting, hard] = [0, 1, 2].map((item) => open.forecast(knowledge, item).learned);
  expect(fitting).toBeGreaterThan(3 * Math.max(easy, hard));
  expect(course([[], [0], [], []]).forecast(knowledge, 1).learned).toBeLessThan(0.9 * fitting);
  open.observe(knowledge, { learner: "a", item: "x1", time: 0 });
  expect(open.forecast(knowledge, 1).learned).toBeLessThan(0.9 * fitting);
  expect(open.mastery(knowledge, 1e11)[1]).toBeLessThan(open.mastery(knowledge)[1] - 0.9 * fitting);
});

test("a new item takes its difficulty from its skills and its stated difficulty", () => {
  const catalog = learning.difficulty.map((difficulty, item) => ({
    id: `i${item}`,
    skills: [],
    difficulty: 10 * difficulty,
  }));
  const added = [-10, 10].map((difficulty) => ({
    id: `new${difficulty}`,
    skills: ["s0", "__proto__"],
    difficulty,
  }));
  const wider = KnowledgeModel.fit(cleanEvents(learning.events), { catalog, rounds: 2 }).withItems(
    added,
  );
  const [easy, hard] = wider.resources.slice(-2);
  expect(hard.difficulty - easy.difficulty).toBeCloseTo(2, 0);
  expect(wider.skills.at(-1)).toBe("__proto__");
  expect(wider.mastery(wider.recall()).every(Number.isFinite)).toBe(true);
});

test("an item has every skill it was logged with, and an event type only if it kept one", () => {
  const log = cleanEvents([
    { learner: "a", item: "x", skills: ["s"], eventType: "video" },
    { learner: "a", item: "x", skills: ["t"], eventType: "quiz" },
    { learner: "a", item: "y", eventType: "quiz" },
  ]);
  expect(listItems(log, { prerequisites: [{ prerequisite: "y", skill: "s" }] })).toEqual([
    { id: "x", skills: ["s", "t"] },
    { id: "y", skills: ["y"], type: "quiz" },
  ]);
});

test("what cannot be used is refused by name", () => {
  expect(() => KnowledgeModel.fit(cleanEvents([{ learner: "a", item: "x" }]))).toThrow(
    "correct or score",
  );
  expect(() => model.recall([{ learner: "a", item: "i0", outcome: 80 }])).toThrow(
    "outcome must be",
  );
});

test("AUC is the share of pairs in the right order, and calibration is by tenths", () => {
  const pair = fc.tuple(fc.constantFrom(0, 0.2, 0.5, 0.9, 1), fc.constantFrom(0, 1));
  fc.assert(
    fc.property(fc.array(pair, { minLength: 1 }), (pairs) => {
      const [wrong, right] = [0, 1].map((outcome) => pairs.filter((one) => one[1] === outcome));
      const orders = right.flatMap(([high]) =>
        wrong.map(([low]) => (Math.sign(high - low) + 1) / 2),
      );
      const { auc } = predictionQuality(
        pairs.map((one) => one[0]),
        pairs.map((one) => one[1]),
      );
      expect(auc).toBe(
        orders.length > 0 ? orders.reduce((sum, order) => sum + order) / orders.length : null,
      );
    }),
  );
  const quality = predictionQuality([0.25, 0.25, 0.75, 0.75], [0, 1, 1, 1]);
  expect(quality).toMatchObject({ accuracy: 0.75, brier: 0.1875, calibrationError: 0.25 });
  expect(quality.logLoss).toBeCloseTo(-(3 * Math.log(0.75) + Math.log(0.25)) / 4);
});
