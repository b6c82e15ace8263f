import fc from "fast-check";
import { expect, test } from "vitest";
import {
  addObservation,
  cleanEvents,
  fitSignalScale,
  historyOf,
  itemSignalMeans,
  observationNames,
  observationWindow,
  paddedWindow,
  parts,
  selectEvents,
  splitInTime,
} from "../src/index.ts";

const training = cleanEvents([
  { learner: "a", item: "x", outcome: 0, clicks: 0, timeOnTask: 0, completed: 0, rating: 1 },
  { learner: "a", item: "y", outcome: 1, clicks: 8, timeOnTask: 99, completed: 1, rating: 5 },
]);
const scale = fitSignalScale(training);
const named = (row) => Object.fromEntries(observationNames.map((name, at) => [name, row[at]]));
const observe = (window, fields, item = {}, by = scale) =>
  named(addObservation(window, by, { learner: "b", item: "x", ...fields }, item));

test("an observation is eq. 2, worked by hand", () => {
  const fields = { clicks: 2, timeOnTask: 9, completed: 1, outcome: 0.25, rating: 4 };
  const row = observe(observationWindow(), fields, { difficulty: 0.75, repeats: 3 });
  expect(row.clicks).toBeCloseTo((0.6 * Math.log(3)) / Math.log(9));
  expect(row.timeOnTask).toBeCloseTo(0.8 * 0.5);
  expect(row).toMatchObject({ completed: 1, outcome: 0.25, difficulty: 0.75, rating: 0.375 });
  expect(row).toMatchObject({ ratingMissing: 0, accuracy: 0.25, relearning: 0.75, bounce: 0 });
  expect(row.wrongAnswers).toBeCloseTo(1 / 12);
});

test("a missing value is marked, and filled from the item and the learner's past", () => {
  const window = observationWindow();
  const means = itemSignalMeans(training, scale)[0];
  expect(means[5]).toBeCloseTo((3 * 0.5 + 0) / 4);
  expect(observe(window, {}, { means })).toMatchObject({ rating: 0.1875, ratingMissing: 1 });
  observe(window, { rating: 5 });
  expect(observe(window, {}, { means }).rating).toBeCloseTo((0.1875 + 0.5) / 2);
});

test("leaving early is a bounce, and an unassessed event is not a wrong answer", () => {
  expect(observe(observationWindow(), { completed: 0 })).toMatchObject({
    bounce: 1,
    wrongAnswers: 0,
  });
  expect(observe(observationWindow(), { timeOnTask: 1 }).bounce).toBe(1);
});

test("any values give observations from 0 to 1, also where training lacked the signals", () => {
  const bare = fitSignalScale(cleanEvents([{ learner: "a", item: "x", outcome: 1 }]));
  const value = fc.option(fc.double(), { nil: undefined });
  const fields = fc.record({
    clicks: value,
    timeOnTask: value,
    completed: value,
    outcome: value,
    rating: value,
  });
  fc.assert(
    fc.property(fc.array(fields), fc.constantFrom(scale, bare), (events, by) => {
      const window = observationWindow(3);
      return events.every((event) =>
        Object.values(observe(window, event, {}, by)).every((cell) => cell >= 0 && cell <= 1),
      );
    }),
  );
});

test("the padded window holds the last observations in order, after masked zeros", () => {
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(0, 0.5, 1)),
      fc.integer({ min: 1, max: 5 }),
      (outcomes, length) => {
        const window = observationWindow(length);
        const rows = outcomes
          .map((outcome) => Object.values(observe(window, { outcome })))
          .slice(-length);
        const padding = length - rows.length;
        const padded = paddedWindow(window);
        expect([...padded.rows]).toEqual([
          ...Array(padding * observationNames.length).fill(0),
          ...rows.flat(),
        ]);
        expect([...padded.mask]).toEqual([...Array(padding).fill(0), ...rows.map(() => 1)]);
      },
    ),
  );
});

test("the split in time is 70, 15, 15 within each learner, whose first event trains", () => {
  const events = Array.from({ length: 20 }, (_, at) => ({
    learner: "a",
    item: `i${at}`,
    time: 20 - at,
  }));
  const log = cleanEvents([...events, { learner: "b", item: "i0", time: 0 }]);
  const part = splitInTime(log);
  expect(part.join("")).toBe(`${"0".repeat(14)}1112220`);
  const held = selectEvents(log, (_, row) => part[row] === parts.test);
  expect(historyOf(held, 0).map(({ item }) => item)).toEqual(["i2", "i1", "i0"]);
  expect(held.summary).toMatchObject({ rows: 3, learners: 1, items: 3 });
  expect(() => splitInTime(log, { test: 0.9 })).toThrow("below 1");
});

test("a history gives back the events that went in", () => {
  const events = [
    { learner: "a", item: "x", time: 1, outcome: 1, skills: ["s", "t"], rating: 3 },
    { learner: "a", item: "y", time: 2, eventType: "instruction" },
  ];
  expect(historyOf(cleanEvents(events), 0)).toEqual(events);
});
