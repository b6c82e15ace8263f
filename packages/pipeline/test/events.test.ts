import { Random } from "@lp/core";
import { actionNames } from "@lp/encoding";
import { simulateHistories, tutoringPlatform } from "@lp/simulator";
import { expect, test } from "vitest";
import { createTutor, encodeEvents, prepareEvents, sessionScorer } from "../src/events/index.ts";

const platform = tutoringPlatform();
const histories = [...simulateHistories(platform, { learners: 40, sessions: 3 })];
const plain = histories.map((history) => history.map(({ action, propensity, ...event }) => event));
const prepared = prepareEvents(plain.flat(), { catalog: platform.catalog });
const model = JSON.parse(JSON.stringify(prepared.model));
const random = Random.fromSeed(1);

const uniform = {
  async probabilities({ mask }) {
    const open = (start) => mask.subarray(start, start + 12).reduce((sum, bit) => sum + bit);
    return Float32Array.from(mask, (bit, index) => bit && 1 / open(index - (index % 12)));
  },
};

test("a reloaded model encodes the log as before, and the scorer gives a session's rewards", () => {
  const { log } = encodeEvents(plain.flat(), model);
  for (const column of ["state", "mask", "action", "terminal"]) {
    expect(log[column].every((value, index) => value === prepared.log[column][index])).toBe(true);
  }
  const [, start, end] = log.episodeOffsets;
  const rewards = sessionScorer(model)(plain[0].slice(0, start), plain[0].slice(start, end), true);
  expect(rewards).toEqual([...log.reward.subarray(start, end)]);
});

test("what a tutor serves reads back with the same action, state, mask and propensity", async () => {
  const tutor = createTutor(model, uniform);
  const memory = tutor.recall([]);
  const [events, states, masks] = [[], [], []];
  for (let step = 0; step < 60; step++) {
    const time = step * 60_000 + (step >= 30 ? 1e9 : 0);
    const [{ chosen, situation }] = await tutor.decide([{ memory, time }], random);
    const { action, propensity, item } = chosen;
    events.push({
      learner: "new",
      ...item,
      action,
      propensity,
      time: time + 20_000,
      outcome: step % 2,
    });
    tutor.observe(memory, events[step]);
    states.push(...situation.state);
    masks.push(...situation.mask);
  }
  const { log } = encodeEvents(events, model);
  expect([...log.state]).toEqual(states);
  expect([...log.mask]).toEqual(masks);
  expect([...log.propensity]).toEqual(events.map((event) => event.propensity));
  const derived = encodeEvents(
    events.map(({ action, ...event }) => event),
    model,
  ).log;
  expect(Array.from(derived.action, (action) => actionNames[action])).toEqual(
    events.map((event) => event.action),
  );
  expect(prepareEvents(events).model.encoder.actionSource).toBe("logged");
});

test("only allowed items of the catalog are served, new ones among them, and with none there is no choice", async () => {
  const tutor = createTutor(model, uniform, {
    catalog: [...platform.catalog.slice(1), { id: "fresh", skills: ["origami"] }],
  });
  const memory = tutor.recall(plain[1]);
  const [some, none] = await tutor.decide(
    [
      { memory, allowed: ["fresh", "unknown", platform.catalog[0].id] },
      { memory, allowed: [] },
    ],
    random,
  );
  expect(some.chosen).toMatchObject({ propensity: 1, item: { item: "fresh", probability: 1 } });
  expect(none.chosen).toBeUndefined();
});

test("a platform's own actions are answered by name", async () => {
  const own = prepareEvents(histories.slice(0, 10).flat());
  expect(own.log.actions).toEqual(platform.actions.toSorted());
  const tutor = createTutor(own.model, uniform);
  const [choice] = await tutor.choose([tutor.recall([])], [0], random);
  expect(platform.actions).toContain(choice.action);
});

test("a reward's own terms must be given again with a saved model", () => {
  const terms = [{ name: "flat", weight: 0.25, value: () => 1 }];
  const weights = { correctnessGain: 0, persistence: 0 };
  const saved = prepareEvents(plain[0], { reward: { terms, weights } }).model;
  expect(() => encodeEvents(plain[1], saved)).toThrow(/flat/);
  expect(new Set(encodeEvents(plain[1], saved, { terms }).log.reward)).toEqual(new Set([0.25]));
});
