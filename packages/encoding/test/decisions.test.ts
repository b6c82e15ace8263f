import { textColumn } from "@lp/core";
import { expect, test } from "vitest";
import { encodeDecisions, parts, splitLearners } from "../src/index.ts";

function columns(rows, more = {}) {
  const has = (key) => rows.some((row) => key in row);
  const text = (key, fallback?) => textColumn(rows.map((row) => `${row[key] ?? fallback}`));
  const numbers = (key) => Float64Array.from(rows, (row) => row[key] ?? 0);
  return {
    length: rows.length,
    file: "log.csv",
    learner: text("learner", "a"),
    action: text("action", 0),
    reward: numbers("reward"),
    episode: has("episode") ? text("episode") : undefined,
    step: has("step") ? numbers("step") : undefined,
    propensity: has("propensity") ? numbers("propensity") : undefined,
    terminal: has("terminal") ? Uint8Array.from(numbers("terminal")) : undefined,
    stateSize: 1,
    state: numbers("state"),
    ...more,
  };
}

test("steps are ordered within episodes, which are named within a learner", () => {
  const { log } = encodeDecisions(
    columns([
      { learner: "a", episode: 1, step: 10, reward: 2, terminal: 1 },
      { learner: "b", episode: 1, step: 0, reward: 4, terminal: 0 },
      { learner: "a", episode: 2, step: 0, reward: 3, terminal: 0 },
      { learner: "a", episode: 1, step: 9, reward: 1, terminal: 0 },
    ]),
  );
  expect([...log.reward]).toEqual([1, 2, 3, 4]);
  expect([...log.episodeOffsets]).toEqual([0, 2, 3, 4]);
  expect([...log.episodeLearner]).toEqual([0, 0, 1]);
  expect([...log.terminal]).toEqual([1, 0, 0]);
});

test("with no step each row is an episode, and with no terminal each ends", () => {
  const { log } = encodeDecisions(columns([{}, { learner: "b" }, {}]));
  expect([...log.episodeLearner]).toEqual([0, 0, 1]);
  expect([...log.terminal]).toEqual([1, 1, 1]);
});

test("numbers index actions, names are sorted, and unlogged ones are reported", () => {
  const numbered = encodeDecisions(columns([{ action: "3.0" }, { action: 1 }]));
  expect([...numbered.log.action]).toEqual([3, 1]);
  expect(numbered.logged).toEqual([false, true, false, true]);
  const named = columns([{ action: "video" }, { action: "constructor" }]);
  expect(encodeDecisions(named).log.actions).toEqual(["constructor", "video"]);
  expect(encodeDecisions(named, { actions: ["video", "quiz", "constructor"] }).logged).toEqual([
    true,
    false,
    true,
  ]);
  expect(() => encodeDecisions(named, { actions: ["video"] })).toThrow(/row 2.*"constructor"/);
  const declared = columns([{ action: 0 }], { targetProbs: new Float64Array(12) });
  expect(encodeDecisions(declared).log.actions).toHaveLength(12);
});

test.each([
  [[{ step: 1 }, { step: 1 }], /log.csv, row 2, column "step".*also in row 1/],
  [[{ step: 0, terminal: 1 }, { step: 1 }], /row 1, column "terminal"/],
  [[{}, { state: Number.NaN }], /row 2, column "state_0"/],
  [[{ reward: Infinity }], /row 1, column "reward"/],
  [[], /empty/],
  ...[-0.69, 0, 2, Number.NaN].map((propensity) => [
    [{ propensity }],
    /row 1, column "propensity"/,
  ]),
])("a bad log is refused, with its place: %j", (rows, message) => {
  expect(() => encodeDecisions(columns(rows))).toThrow(message);
});

test("the scaler reads only training learners, and keeps detail under a large offset", () => {
  const ids = Array.from({ length: 40 }, (_, index) => `l${index}`);
  const part = splitLearners(ids);
  const rows = (other) =>
    ids.map((learner, index) => ({
      learner,
      state: 1e9 + (part[index] === parts.train ? index / 8 : other),
    }));
  const { scaler, log } = encodeDecisions(columns(rows(-5)));
  expect(encodeDecisions(columns(rows(500))).scaler).toEqual(scaler);
  expect(new Set(log.state).size).toBe(1 + part.filter((value) => value === parts.train).length);
  const saved = JSON.parse(JSON.stringify(scaler));
  expect(encodeDecisions(columns(rows(-5)), { scaler: saved }).log.state).toEqual(log.state);
});

test("masks follow their rows, declare the actions, and must allow the action taken", () => {
  const rows = [{ step: 1, action: 1 }, { step: 0 }];
  const masked = (...mask) => encodeDecisions(columns(rows, { mask: Uint8Array.from(mask) })).log;
  const { actions, mask } = masked(0, 1, 1, 1, 0, 0);
  expect([actions.length, ...mask]).toEqual([3, 1, 0, 0, 0, 1, 1]);
  expect(() => masked(1, 1, 0, 1)).toThrow(/row 2, column "mask_0"/);
  const uneven = { mask: new Uint8Array(6).fill(1), targetProbs: new Float64Array(4) };
  expect(() => encodeDecisions(columns(rows, uneven))).toThrow(/mask_ columns for 3 actions/);
});
