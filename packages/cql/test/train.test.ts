import { Random } from "@lp/core";
import { CqlPolicy, cloneBehavior, trainCql } from "@lp/cql";
import { tf, useBackend } from "@lp/tensor";
import { beforeAll, expect, test } from "vitest";
import { logOf, oneHot, repeat } from "./logs.ts";

beforeAll(() => useBackend("simd", { threads: 1 }));

const small = {
  members: 2,
  hidden: 16,
  batchSize: 64,
  steps: 500,
  learningRate: 0.01,
  targetUpdate: 0.05,
  gamma: 0.9,
};

/** Action 0 pays 0.5 and ends. Action 1 pays nothing, and leads to a state that pays 1. */
const patience = (index) =>
  index % 2 === 0
    ? [[0, 0, 0.5]]
    : [
        [0, 1, 0],
        [1, (index >> 1) % 2, 1],
      ];

async function train(log, options = {}, batch = oneHot([0, 1])) {
  const { policy } = await trainCql(log, { ...small, ...options });
  const decided = await policy.decide(batch);
  policy.dispose();
  const q = Array.from(decided.value, (value) => value * policy.saved.scale.rewardUnit);
  return { ...decided, q, policy };
}

test("it finds the values of a two-state chain, and waits for the later reward", async () => {
  const { q, probabilities } = await train(logOf(repeat(1000, patience)));
  for (const [cell, truth] of [0.5, 0.9, 1, 1].entries()) expect(q[cell]).toBeCloseTo(truth, 1);
  expect(probabilities[1]).toBeGreaterThan(0.95);
});

test("a forbidden next action never enters a target, though it has the highest Q", async () => {
  const log = logOf(
    repeat(1000, (index) =>
      index % 2 === 0
        ? [[1, 1, 10, [1, 1]]]
        : [
            [0, 0, 0, [1, 1]],
            [1, 0, 1, [1, 0]],
          ],
    ),
  );
  const { q } = await train(log, { conservatism: 0 });
  expect(q[3]).toBeCloseTo(10, 0);
  expect(q[0]).toBeCloseTo(0.9, 0);
});

test("of 12 declared actions, the 9 that were never logged are never chosen", async () => {
  const log = logOf(
    repeat(300, (index) => [[index % 2, index % 3, -1 - (index % 3)]]),
    { actions: 12 },
  );
  const { probabilities } = await train(log);
  expect([...probabilities.subarray(3, 12), ...probabilities.subarray(15)]).toEqual(
    Array(18).fill(0),
  );
  expect(probabilities[0]).toBeGreaterThan(0.95);
});

test("a dropout is terminal, and its twin that the export cut off is not", async () => {
  const episodes = repeat(400, () => repeat(2, () => [0, 0, 1]));
  const ended = await train(logOf(episodes), { gamma: 0.5 });
  const cut = await train(logOf(episodes, { cutOff: () => true }), { gamma: 0.5 });
  expect(ended.q[0]).toBeCloseTo(1 / (1 - 0.25), 1); // Half of all steps are last ones.
  expect(cut.q[0]).toBeCloseTo(1 / (1 - 0.5), 1);
});

test("the timeless view learns from late steps what the log never shows early", async () => {
  // Features: the level, and a clock. Action 1 raises the level, and level 1 pays; the logger never
  // has level 1 before the last step, which is also when the time runs out.
  const random = Random.fromSeed(1);
  const episodes = repeat(600, () => {
    const raise = random.integer(2);
    return [
      [0, 0, 0.1],
      [0, 0, 0.1],
      [0, raise, 0.1 * (1 - raise)],
      [raise, 0, raise || 0.1],
      [raise, 0, raise || 0.1],
    ];
  });
  const state = Float32Array.from(
    episodes.flatMap((steps) => steps.flatMap(([level], step) => [level, step / 4])),
  );
  const batch = { rows: 2, state: Float32Array.of(0, 0, 0, 1) };
  const { q } = await train({ ...logOf(episodes), state }, { timeless: true }, batch);
  expect(q.slice(2)).toEqual(q.slice(0, 2));
  expect(q[1]).toBeCloseTo(0.72 / (1 - 0.72), 0); // γ = 0.9 × (1 − 1/5)
});

test("each value of a discrete feature can have its own best action", async () => {
  const level = (index) => (index >> 1) % 16;
  const log = logOf(
    repeat(1600, (index) => [[0, index % 2, Number(index % 2 === level(index) % 2)]]),
  );
  const state = Float32Array.from(log.action, (_, index) => level(index) / 8 - 1);
  const batch = { rows: 16, state: Float32Array.from(repeat(16, (value) => value / 8 - 1)) };
  const { probabilities } = await train({ ...log, state, stateSize: 1 }, {}, batch);
  expect(repeat(16, (value) => probabilities[2 * value + (value % 2)] > 0.9)).toEqual(
    Array(16).fill(true),
  );
});

test("the penalty holds back a rare action that was lucky", async () => {
  const log = logOf(repeat(200, (index) => [index < 2 ? [0, 1, 1] : [0, 0, index % 2]]));
  const [plain, conservative] = [await train(log, { conservatism: 0 }), await train(log)];
  expect(plain.q[1]).toBeGreaterThan(plain.q[0]);
  expect(conservative.q[1] - conservative.q[0]).toBeLessThan((plain.q[1] - plain.q[0]) / 2);
});

test("where every episode is one step that was cut off, it learns from their rewards", async () => {
  const episodes = repeat(200, (index) => [[0, index % 2, index % 2]]);
  const { probabilities } = await train(logOf(episodes, { cutOff: () => true }));
  expect(probabilities[1]).toBeGreaterThan(0.95);
});

test("a rarely logged action is unsupported in a small log, and supported in a large one", async () => {
  const explored = (count) =>
    logOf(repeat(count, (index) => [index % 50 === 0 ? [0, 1, 1] : [0, 0, 0]]));
  expect((await train(explored(100))).probabilities[1]).toBeLessThan(0.1);
  expect((await train(explored(5000))).probabilities[1]).toBeGreaterThan(0.9);
});

test("with every action masked, a row is all zeros and marked as a fallback", async () => {
  const batch = { ...oneHot([0, 0]), mask: Uint8Array.of(0, 0, 1, 0) };
  const { probabilities, fallback } = await train(logOf(repeat(100, patience)), {}, batch);
  expect([...probabilities]).toEqual([0, 0, 1, 0]);
  expect([...fallback]).toEqual([1, 0]);
});

test("the same seed gives the same weights, at any scale of reward, and no tensor leaks", async () => {
  const log = logOf(repeat(100, patience));
  const before = tf.memory().numTensors;
  const weights = async (log, seed) =>
    (await train(log, { steps: 30, seed })).policy.saved.ensemble.weights;
  const first = await weights(log, 1);
  expect(await weights(log, 1)).toEqual(first);
  expect(await weights({ ...log, reward: log.reward.map((reward) => reward * 128) }, 1)).toEqual(
    first,
  );
  expect(await weights(log, 2)).not.toEqual(first);
  expect(tf.memory().numTensors).toBe(before);
});

test("a saved policy gives the same probabilities, one row at a time too", async () => {
  const { policy, probabilities } = await train(logOf(repeat(100, patience)), { steps: 30 });
  const loaded = new CqlPolicy(structuredClone(policy.saved));
  expect(await loaded.probabilities(oneHot([0, 1]))).toEqual(probabilities);
  expect((await loaded.probabilities(oneHot([0])))[1]).toBeCloseTo(probabilities[1], 5);
  loaded.dispose();
});

test("divergence and cancellation stop the run, and leak nothing", async () => {
  const log = logOf(repeat(100, patience));
  const before = tf.memory().numTensors;
  await expect(train(log, { learningRate: 1000 })).rejects.toThrow(/diverged.*Lower learningRate/);
  const controller = new AbortController();
  const onPoint = () => controller.abort(new Error("enough"));
  await expect(train(log, { signal: controller.signal, onPoint })).rejects.toThrow("enough");
  expect(tf.memory().numTensors).toBe(before);
});

test("one learner with one step and no state is enough to train on", async () => {
  const log = { ...logOf([[[0, 1, 1]]]), stateSize: 0, state: new Float32Array() };
  const { probabilities } = await train(log, { steps: 5 }, { rows: 1, state: log.state });
  expect([...probabilities]).toEqual([0, 1]);
});

test.each([
  [[[0, 2, 1]], /row 1, column "action"/],
  [
    [
      [0, 0, 1],
      [0, 0, Number.NaN],
    ],
    /row 2, column "reward"/,
  ],
  [[[0, 0, 1, [0, 1]]], /masked/],
])("a faulty step is named", async (episode, message) => {
  await expect(trainCql(logOf([episode]))).rejects.toThrow(message);
});

test("logged propensities make the clone of the logging policy nearly exact", async () => {
  const random = Random.fromSeed(1);
  const truth = [0.7, 0.2, 0.1, 0.05, 0.15, 0.8];
  const log = logOf(
    repeat(400, (index) => [[index % 2, random.categorical(truth, 3 * (index % 2), 3), 0]]),
    { actions: 3 },
  );
  const propensity = Float64Array.from(log.action, (action, row) => truth[3 * (row % 2) + action]);
  for (const [given, tolerance] of [
    [log, 0.1],
    [{ ...log, propensity }, 0.01],
  ]) {
    const clone = await cloneBehavior(given);
    const fitted = await clone.probabilities(oneHot([0, 1]));
    clone.dispose();
    for (const [cell, p] of truth.entries())
      expect(Math.abs(fitted[cell] - p)).toBeLessThan(tolerance);
  }
});
