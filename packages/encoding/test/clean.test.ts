import fc from "fast-check";
import { expect, test } from "vitest";
import { cleanEvents, eventColumns, parts, splitLearners } from "../src/index.ts";

test("rows are sorted by learner and time, ties keep file order, and drops are counted", () => {
  const log = cleanEvents([
    { learner: "b", item: "late", time: 9, outcome: 1, skills: ["x", "y"] },
    { learner: "", item: "nobody", time: 1, outcome: 0 },
    { learner: "__proto__", item: "", time: 4 },
    { learner: "b", item: "first", time: 2, outcome: 0.5, skills: ["x"] },
    { learner: "c", item: "never", outcome: 0, skills: ["z"] },
    { learner: "b", item: "second", time: 2, outcome: 0 },
  ]);
  expect(log.learner.values).toEqual(["b", "__proto__"]);
  expect([...log.learnerOffsets]).toEqual([0, 3, 4]);
  expect([...log.sourceRow]).toEqual([4, 6, 1, 3]);
  expect(log.summary).toEqual({
    rows: 6,
    events: 4,
    learners: 2,
    items: 3,
    skills: 2,
    answers: 3,
    correctRate: 0.5,
    dropped: { missingLearner: 1, missingTimestamp: 1 },
    missing: { item: 1, skills: 2, outcome: 1 },
  });
});

test("cleaning agrees with a plain stable sort, and leaves its input alone", () => {
  const event = fc.record({ learner: fc.constantFrom("a", "b", "c"), time: fc.nat(5) });
  fc.assert(
    fc.property(fc.array(event, { minLength: 1 }), (rows) => {
      const events = rows.map((row, index) => ({ ...row, item: `${index}` }));
      const columns = eventColumns(events);
      const log = cleanEvents(columns);
      const first = (learner) => events.findIndex((other) => other.learner === learner);
      const sorted = events.toSorted(
        (a, b) => first(a.learner) - first(b.learner) || a.time - b.time,
      );
      expect(Array.from(log.item.codes, (code) => log.item.values[code])).toEqual(
        sorted.map(({ item }) => item),
      );
      expect(columns).toEqual(eventColumns(events));
    }),
  );
});

test("an empty log and an outcome out of range are refused", () => {
  expect(() => cleanEvents([])).toThrow(/no events/);
  const events = [1, 85].map((outcome) => ({ learner: "a", item: "q", outcome }));
  expect(() => cleanEvents(events)).toThrow(/row 2, column "correct".*85/);
});

test("a learner's part depends on nobody else, and the shares hold", () => {
  const ids = Array.from({ length: 20_000 }, (_, index) => `${index}`);
  const split = splitLearners(ids);
  expect(splitLearners(ids.slice(100).reverse())).toEqual(split.slice(100).reverse());
  const share = (part) => split.filter((value) => value === part).length / ids.length;
  expect(Math.abs(share(parts.validation) - 0.2)).toBeLessThan(0.01);
  expect(Math.abs(share(parts.test) - 0.3)).toBeLessThan(0.01);
  expect(() => splitLearners(ids, { validation: 0.5, test: 0.5 })).toThrow(/no learners to train/);
});
