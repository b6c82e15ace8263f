import { expect, test } from "vitest";
import { featureIndex, featureValue, stateFeatures } from "../src/index.ts";
import { encode, minute, world } from "./helpers.ts";

/** One learner's events, a minute apart unless `at` says otherwise. */
const history = (learner, rows) =>
  rows.map(({ at, ...row }, index) => ({
    learner,
    item: `q${index}`,
    outcome: 1,
    time: (at ?? index) * minute,
    ...row,
  }));

const feature = ({ encoding, log }, name, step) =>
  featureValue(encoding.scaler, featureIndex[name], log.state[32 * step + featureIndex[name]]);

test("there are 32 features", () => {
  expect(new Set(stateFeatures.map(({ name }) => name)).size).toBe(32);
});

test("a session ends after more than 25 minutes, or with the course", () => {
  const rows = [
    { at: 0 },
    { at: 25 },
    { at: 50.01 },
    { at: 51, course: "b" },
    { at: 52, course: "b" },
  ];
  const { log, steps } = encode(
    history(
      "a",
      rows.map((row) => ({ course: "a", ...row })),
    ),
  );
  expect([...log.episodeOffsets]).toEqual([0, 2, 3, 5]);
  expect(steps.map((step) => step.continued)).toEqual([true, false, true, true, undefined]);
});

test("of two twins, the one who dropped out is terminal and the one whom the export cut is not", () => {
  const { log, steps } = encode([
    ...history("left", [{}, {}]),
    ...history("cut", [{ at: 100 }, { at: 101 }]),
  ]);
  expect([...log.terminal]).toEqual([1, 0]);
  expect([steps[1].continued, steps[3].continued]).toEqual([false, undefined]);
});

test("with no timestamps, a history is cut by length and nobody leaves", () => {
  const { log, steps } = encode(
    world({ learners: 1, length: 120 }).map(({ time, ...event }) => event),
  );
  expect([...log.episodeOffsets]).toEqual([0, 50, 100, 120]);
  expect([...log.terminal]).toEqual([0, 0, 1]);
  expect(steps.some((step) => step.continued === false)).toBe(false);
});

test("actions follow the skill, the difficulty and the event type", () => {
  // Items are numbered in eights by skill, from easy to hard.
  const items = ["i3", "i7", "i8", "i0", "i0", "i1", "i1", "i2"];
  const types = { 5: "Hinted item", 6: "workedExample", 7: "video" };
  const own = history(
    "z",
    items.map((item, index) => ({ item, eventType: types[index] })),
  );
  const { names } = encode([...own, ...world({ learners: 200 })]);
  expect(names[0]).toMatch(/^new_skill/);
  expect(names.slice(1, 8)).toEqual([
    "same_skill_harder",
    "new_skill_easier",
    expect.stringMatching(/^review/),
    "same_skill_same",
    "hinted_item",
    "worked_example",
    "instruction",
  ]);
});

test("an action is masked where it has no item, or where the log never shows it", () => {
  const { log, summary } = encode(world({ learners: 100 }));
  const allowed = (step) => log.actions.filter((_, action) => log.mask[12 * step + action]);
  expect(allowed(0)).toEqual(["new_skill_easier", "new_skill_same", "new_skill_harder"]);
  expect(allowed(1).filter((name) => name.startsWith("review"))).toEqual([]);
  expect(allowed(39).filter((name) => !/^(same|review)/.test(name))).toEqual([]);
  expect(summary.unlisted).toBe(0);
});

test("a hint that the learner asks for is an outcome, and so is the answer after it", () => {
  const { names, steps } = encode(
    history("a", [
      { item: "p", eventType: "hint", outcome: undefined },
      { item: "p" },
      { item: "home", eventType: "page_view", outcome: undefined },
      { item: "q", hints: 2 },
      { item: "r" },
      { item: "r" },
    ]),
  );
  expect(names).toEqual(["new_skill_same", "new_skill_same", "new_skill_same", "same_skill_same"]);
  expect(steps.map((step) => step.aided)).toEqual([true, true, false, true]);
});

test("a missing outcome is imputed in the state, but never for the reward", () => {
  const result = encode(
    history("a", [
      { outcome: 1 },
      { outcome: 0.5 },
      { outcome: undefined },
      {},
      { outcome: 0, eventType: "hinted_item" },
    ]),
  );
  expect(feature(result, "lastOutcome", 3)).toBeCloseTo(2.5 / 3, 5);
  expect(result.steps[2].outcome).toBeUndefined();
});

test("time on task is capped at the 99th percentile of its content type", () => {
  const rows = Array.from({ length: 404 }, (_, index) => ({
    item: index % 2 ? "long" : "short",
    timeOnTask: index % 2 ? 400 : 100,
  }));
  rows[0].timeOnTask = 1e6;
  rows[2].timeOnTask = -5;
  const catalog = ["long", "short"].map((id) => ({ id, skills: [], type: `${id} quiz` }));
  const { encoding, steps } = encode(history("a", rows), { catalog });
  expect(encoding.timeCaps.map((cap) => cap.seconds)).toEqual([400, 100]);
  expect(steps.slice(0, 3).map((step) => step.relativeTime)).toEqual([0.25, 1, undefined]);
});

test("ten right answers give a higher ability than ten wrong ones", () => {
  const run = (learner, outcome) => history(learner, Array(11).fill({ outcome, skills: ["k"] }));
  const result = encode([...run("right", 1), ...run("wrong", 0)]);
  expect(feature(result, "skillAbility", 10)).toBeGreaterThan(
    feature(result, "skillAbility", 21) + 1,
  );
  expect(feature(result, "rightStreak", 10)).toBeCloseTo(10, 4);
});

test("prior mastery and engagement hold through a session", () => {
  const result = encode(world({ learners: 3, length: 80 }));
  const offsets = result.log.episodeOffsets;
  for (const name of ["priorMastery", "priorEngagement"]) {
    const at = (shift, from) => Array.from(from, (offset) => feature(result, name, offset + shift));
    expect(at(-1, offsets.slice(1))).toEqual(at(0, offsets.slice(0, -1)));
    expect(new Set(at(0, offsets.slice(0, -1))).size).toBeGreaterThan(3);
  }
});

test("a log's own actions and propensities are kept; a propensity with no action is set aside", () => {
  const events = history("a", [
    { action: "push", propensity: 0.3 },
    {},
    { action: "hold", propensity: 0.7, eventType: "cheer", outcome: undefined },
  ]);
  const own = encode(events);
  expect(own.names).toEqual(["push", "hold"]);
  expect([...own.log.propensity]).toEqual([0.3, 0.7]);
  const notices = [];
  const derived = encode(
    events.map(({ action, ...event }) => event),
    { onNotice: (text) => notices.push(text) },
  );
  expect(derived.log.propensity).toBeUndefined();
  expect(notices.join()).toMatch(/propensity.*set aside/);
  expect(() => encode([events[0], { ...events[2], propensity: undefined }])).toThrow(
    /row 2, column "propensity"/,
  );
});

test("a single event, with nothing but a learner and an item, is one finite step", () => {
  const { log } = encode([{ learner: "a", item: "q" }]);
  expect([...log.episodeOffsets]).toEqual([0, 1]);
  expect(log.state.every(Number.isFinite)).toBe(true);
});
