import { Random } from "@lp/core";
import { cleanEvents, historyOf } from "@lp/encoding";
import { Parameters, tf, useBackend } from "@lp/tensor";
import { beforeAll, describe, expect, test } from "vitest";
import { emptySteps, writeStep } from "../src/blocks.ts";
import { Carry } from "../src/carry.ts";
import {
  copyMemory,
  matchingScore,
  predictionQuality,
  StateEncoder,
  traceKnowledge,
} from "../src/index.ts";
import { chunksOf } from "../src/lanes.ts";
import { answerLogits, parameterSpecs } from "../src/network.ts";
import { compileGroups } from "../src/program.ts";
import { school, small } from "./school.ts";

const { events } = school({ gain: 0.1 });
const log = cleanEvents(events);
const history = historyOf(log, 0);
const expectClose = (actual, expected) => {
  expect(actual.length).toBe(expected.length);
  expect(
    Math.max(...Array.from(actual, (value, at) => Math.abs(value - expected[at]))),
  ).toBeLessThan(1e-5);
};

let trained: StateEncoder;
beforeAll(async () => {
  await useBackend("simd", { threads: 1 });
  trained = await StateEncoder.fit(log, { ...small, transitionSteps: 60 });
});

/** Random weights, so that every part of the network has a say. */
async function scrambled(options) {
  const saved = await trained.export();
  const architecture = { ...saved.architecture, ...options };
  const specs = parameterSpecs(architecture, saved.vocabulary);
  const parameters = new Parameters(specs, 1);
  const random = Random.fromSeed(2);
  const weights = (await parameters.export()).map((weight) => weight + random.normal(0, 0.1));
  parameters.import(weights);
  return {
    saved,
    architecture,
    parameters,
    encoder: new StateEncoder({ ...saved, architecture, weights }),
  };
}

/** The chunks in which training would read these histories. */
function chunksFor(encoder, vocabulary, histories, shape) {
  const stepsOf = histories.map((own) => encoder.recall(own).pending.slice(1));
  const table = emptySteps(vocabulary, [stepsOf.flat().length]);
  for (const [row, step] of stepsOf.flat().entries()) writeStep(table, row, step);
  const pieces = stepsOf.map(({ length }, at) => ({
    start: stepsOf.slice(0, at).flat().length,
    length,
  }));
  return chunksOf(vocabulary, table, pieces.values(), shape);
}

describe.each([
  {},
  { sequence: "pooled" },
  { attention: false },
  { knowledge: false, feedback: false, window: 3 },
])("with %o", (options) => {
  test("events fed one by one, all at once, or as whole sequences in training give one state", async () => {
    const { saved, architecture, parameters, encoder } = await scrambled(options);
    const memory = encoder.recall();
    const singly = [...(await encoder.encode([memory])).state];
    for (const event of history) {
      encoder.observe(memory, event);
      singly.push(...(await encoder.encode([memory])).state);
    }
    const [together, last] = [
      await encoder.encode([encoder.recall(history)]),
      await encoder.encode([memory]),
    ];
    expectClose(together.state, last.state);
    expectClose(together.mastery, last.mastery);

    const shape = { lanes: 1, steps: architecture.window };
    const carry = new Carry(architecture, shape);
    const program = compileGroups((chunk, _next, earlier) => {
      const { states, carried } = carry.read(parameters.tensors(), chunk, earlier);
      carry.keep(carried);
      return { states };
    });
    const whole = [];
    // The lane is used twice, so nothing may be left over from its first learner.
    for (const { blocks } of chunksFor(encoder, saved.vocabulary, [history, history], shape)) {
      whole.push(...(await program.read(...blocks)).states);
    }
    const length = history.length * small.stateSize;
    expectClose(whole.slice(whole.length / 2).slice(0, length), singly.slice(0, length));
  });
});

test("histories of length 1 and 12 in one batch: padding changes no loss or state", async () => {
  const { saved, architecture, parameters, encoder } = await scrambled({});
  const histories = [history.slice(0, 1), historyOf(log, 1).slice(0, 12)];
  const lossOf = async (some) => {
    const shape = { lanes: some.length, steps: 12 };
    const carry = new Carry(architecture, shape);
    const program = compileGroups((chunk, next, earlier) => {
      const weights = parameters.tensors();
      const { full } = answerLogits(weights, carry.read(weights, chunk, earlier).states, next);
      return {
        loss: tf.sum(tf.mul(tf.sub(tf.softplus(full), tf.mul(full, next.outcome)), next.weight)),
      };
    });
    const [{ blocks }] = chunksFor(encoder, saved.vocabulary, some, shape);
    return (await program.read(...blocks)).loss[0];
  };
  expect(await lossOf(histories)).toBeCloseTo(
    (await lossOf([histories[0]])) + (await lossOf([histories[1]])),
    4,
  );
  const stateOf = async (some) => [
    ...(await encoder.encode(some.map((own) => encoder.recall(own)))).state,
  ];
  expectClose(await stateOf(histories), [
    ...(await stateOf([histories[0]])),
    ...(await stateOf([histories[1]])),
  ]);
});

test("a crowd of short histories gets the predictions that each gets as the start of a long one", async () => {
  const { encoder } = await scrambled({});
  const whole = await encoder.predict(cleanEvents(history));
  const lengths = [history.length, ...Array.from({ length: 600 }, (_, at) => 1 + (at % 3))];
  const crowd = lengths.flatMap((length, at) =>
    history.slice(0, length).map((event) => ({ ...event, learner: `l${at}` })),
  );
  expectClose(
    await encoder.predict(cleanEvents(crowd)),
    lengths.flatMap((length) => [...whole.subarray(0, length)]),
  );
});

test("a prediction sees neither its own answer, how that went, nor anything later", async () => {
  const { encoder } = await scrambled({});
  const changed = history.map((event, at) =>
    at < 15
      ? event
      : {
          ...event,
          outcome: 1 - event.outcome,
          hints: 2,
          timeOnTask: 1,
          time: event.time + 200_000,
        },
  );
  const [before, after] = [
    await encoder.predict(cleanEvents(history)),
    await encoder.predict(cleanEvents(changed)),
  ];
  expectClose(after.subarray(0, 16), before.subarray(0, 16));
  expect(after[16]).not.toBeCloseTo(before[16], 2);
});

test("ten right answers give higher mastery than ten wrong", async () => {
  const run = (outcome) =>
    Array.from({ length: 10 }, (_, item) => ({ learner: "a", item: `i${item}`, outcome }));
  const { mastery } = await trained.encode([run(1), [], run(0)].map((own) => trained.recall(own)));
  const [right, none, wrong] = [0, 4, 8].map(
    (row) => mastery[row + trained.knowledge.skills.indexOf("s0")],
  );
  expect(right).toBeGreaterThan(none + 0.2);
  expect(wrong).toBeLessThan(none - 0.2);
});

test.each([20, 2000])("coin flips on %i two-skill items give an AUC near 0.5", async (items) => {
  const random = Random.fromSeed(3);
  const flips = Array.from({ length: 6000 }, (_, at) => {
    const item = random.integer(items);
    return {
      learner: `l${at % 100}`,
      item: `i${item}`,
      skills: [`s${item % 5}`, `t${item % 3}`],
      outcome: random.integer(2),
    };
  });
  const { auc, logLoss } = await traceKnowledge(cleanEvents(flips), small);
  expect(Math.abs(auc - 0.5)).toBeLessThan(0.05);
  expect(logLoss).toBeLessThan(Math.LN2 + 0.01);
});

test("tracing comes near the true probabilities, and is calibrated", async () => {
  const { truth } = school({ gain: 0.1 });
  const tested = (_, row) => log.learner.codes[row] % 5 === 4;
  const ceiling = predictionQuality(truth.filter(tested), log.outcome.filter(tested));
  const trace = await traceKnowledge(log, small);
  expect(trace).toMatchObject({ answers: 720, learners: { training: 96, test: 24 } });
  expect(trace.auc).toBeGreaterThan(ceiling.auc - 0.08);
  expect(trace.auc).toBeLessThan(ceiling.auc);
  expect(trace.calibrationError).toBeLessThan(0.06);
});

test("a log that one learner fills trains nothing that fails on new learners", async () => {
  const random = Random.fromSeed(5);
  const answers = (learner, length) =>
    Array.from({ length }, () => {
      const item = random.integer(40);
      const outcome = Number(random.uniform() < 0.2 + 0.3 * (item % 3));
      return { learner, item: `i${item}`, skills: [`s${item % 10}`], outcome };
    });
  const alone = cleanEvents(answers("a", 3000));
  const test = cleanEvents([..."bcdefghijk"].flatMap((learner) => answers(learner, 60)));
  const trace = await traceKnowledge(alone, { ...small, test, minSteps: 100, learningRate: 0.01 });
  expect(trace.auc).toBeGreaterThan(0.7);
});

test("the network learns a pattern that the knowledge model cannot", async () => {
  const random = Random.fromSeed(4);
  const alternating = Array.from({ length: 60 }, (_, learner) =>
    Array.from({ length: 24 }, (_, at) => ({
      learner: `l${learner}`,
      item: `i${random.integer(9)}`,
      outcome: (at + learner) % 2,
    })),
  ).flat();
  expect(
    (await traceKnowledge(cleanEvents(alternating), { ...small, maxSteps: 0 })).auc,
  ).toBeLessThan(0.6);
  expect(
    (await traceKnowledge(cleanEvents(alternating), { ...small, minSteps: 60 })).auc,
  ).toBeGreaterThan(0.95);
});

test("eq. 8 lands nearer the next state than staying put does", async () => {
  const distance = (a, b) => a.reduce((sum, value, at) => sum + (value - b[at]) ** 2, 0);
  const memory = trained.recall();
  let [guessed, stayed] = [0, 0];
  for (const event of history) {
    const guess = await trained.anticipate(memory, trained.knowledge.itemNumber(event.item));
    const before = memory.state;
    trained.observe(memory, event);
    const { state } = await trained.encode([memory]);
    guessed += distance(guess.state, state);
    stayed += distance(before, state);
  }
  expect(guessed).toBeLessThan(0.8 * stayed);
});

test("eq. 6, worked by hand", async () => {
  const score = matchingScore({
    state: tf.tensor([[1, 2]]),
    weights: tf.tensor([[1], [3]]),
    embeddings: tf.tensor([[-2], [5], [1]]),
    items: tf.tensor([[2, 0]], [1, 2], "int32"),
    gap: tf.tensor([[-0.25, 0.5]]),
    coverage: tf.tensor([[1, 0]]),
    gapWeight: 2,
    coverageWeight: 10,
  });
  expect(await score.array()).toEqual([[7 + 1.5 + 10, -14 + 1]]);
});

test("a copy is independent, and calls that overlap read each event once", async () => {
  const memory = trained.recall(history.slice(0, 9));
  trained.observe(copyMemory(memory), history[20]);
  const first = trained.encode([memory, memory]);
  trained.observe(memory, history[9]);
  const [, second] = await Promise.all([first, trained.encode([memory])]);
  const alone = await trained.encode([trained.recall(history.slice(0, 10))]);
  expectClose([...second.state, ...second.mastery], [...alone.state, ...alone.mastery]);
});

test("a saved encoder names no learner, gives the same results, takes new items and frees its tensors", async () => {
  const saved = structuredClone(await trained.export());
  expect(JSON.stringify({ ...saved, weights: [] })).not.toMatch(/"l\d+"/);
  const expected = await trained.predict(log);
  const tensors = tf.memory().numTensors;
  const loaded = new StateEncoder(saved);
  expect(await loaded.predict(log)).toEqual(expected);

  const memory = loaded.recall(history);
  loaded.addItems([{ id: "new", skills: ["s1", "unheard of"] }]);
  loaded.observe(memory, { learner: "a", item: "new", outcome: 1 });
  loaded.observe(memory, { learner: "a", item: "never listed", outcome: 1 });
  const { mastery } = await loaded.encode([memory]);
  expect([...mastery].map((value) => value > 0 && value < 1)).toEqual(Array(5).fill(true));
  expect(
    (await loaded.embed()).subarray(48 * 8).filter((value) => Math.abs(value) > 0),
  ).toHaveLength(8);
  loaded.dispose();
  (await StateEncoder.fit(log, { ...small, maxSteps: 2, transitionSteps: 2 })).dispose();
  expect(tf.memory().numTensors).toBe(tensors);
});

test.each([
  ["one event each", (learner) => [{ learner, item: "x", outcome: 1 }]],
  [
    "only right answers",
    (learner) => ["x", "y", "z"].map((item) => ({ learner, item, outcome: 1 })),
  ],
  [
    "gaps",
    (learner) => [
      { learner, item: "", outcome: 0 },
      { learner, item: "x" },
      { learner, item: "x", outcome: 1 },
    ],
  ],
])("a tiny log with %s gives finite scores", async (_, eventsOf) => {
  const trace = await traceKnowledge(cleanEvents([..."abcde"].flatMap(eventsOf)), small);
  expect(trace.logLoss).toBeLessThan(2);
});

test("too few learners, or a size out of range, is refused by name", async () => {
  await expect(traceKnowledge(cleanEvents(history))).rejects.toThrow("has only 1");
  await expect(StateEncoder.fit(log, { window: 0 })).rejects.toThrow("window must be");
});
