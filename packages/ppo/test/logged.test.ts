import { Random } from "@lp/core";
import { tf, useBackend } from "@lp/tensor";
import { expect, test } from "vitest";
import { ActorCritic, cloneBehavior, updateOnline, vectorScorer } from "../src/index.ts";

await useBackend();
const fresh = () => new ActorCritic(vectorScorer({ stateSize: 1, actions: 2, hidden: [8] }));
const second = async (policy, state = 1) => (await policy.assess([[state]])).probabilities[1];

function feedback(count = 128) {
  const random = Random.fromSeed(1);
  return Array.from({ length: count }, () => {
    const action = random.integer(2);
    return { steps: [{ observation: [1], action, propensity: 0.5, reward: action }] };
  });
}

test("cloning recovers the logger's probabilities in each state", async () => {
  const log = Array.from({ length: 200 }, (_, at) => {
    const state = at < 100 ? 1 : -1;
    return { observation: [state], action: Number(at % 10 < (state > 0 ? 8 : 3)) };
  });
  const policy = fresh();
  await cloneBehavior(policy, log, {
    epochs: 60,
    batchSize: 200,
    learningRate: 0.02,
    entropyWeight: 0,
  });
  expect(await second(policy, 1)).toBeCloseTo(0.8, 1);
  expect(await second(policy, -1)).toBeCloseTo(0.3, 1);
});

test("online updates follow the feedback, but never stray from the deployed policy", async () => {
  const [policy, deployed] = [fresh(), fresh()];
  const before = tf.memory().numTensors;
  for (let seed = 0; seed < 4; seed++) {
    await updateOnline(policy, feedback(), { deployed, learningRate: 0.02, maxKl: 0.01, seed });
  }
  const [old, now] = [await second(deployed), await second(policy)];
  expect(now).toBeGreaterThan(old + 0.04);
  expect(
    old * Math.log(old / now) + (1 - old) * Math.log((1 - old) / (1 - now)),
  ).toBeLessThanOrEqual(0.01);
  expect(tf.memory().numTensors).toBe(before);
});

test("Ω holds the policy back", async () => {
  const moved = async (stabilityWeight) => {
    const options = { stabilityWeight, learningRate: 0.01, epochs: 10, maxKl: 1 };
    return (await updateOnline(fresh(), feedback(), options)).kl;
  };
  expect(await moved(20)).toBeLessThan((await moved(0)) / 4);
});

test("a log that could not have happened is refused, by row and column", async () => {
  const [{ steps }] = feedback(1);
  const update = (change) =>
    updateOnline(fresh(), [{ steps: [...steps, { ...steps[0], ...change }] }]);
  for (const propensity of [-0.69, 0, 2, NaN]) {
    await expect(update({ propensity })).rejects.toThrow('row 2, column "propensity"');
  }
  await expect(update({ observation: { state: [1], mask: [1, 0] }, action: 1 })).rejects.toThrow(
    "not on offer",
  );
  await expect(cloneBehavior(fresh(), [])).rejects.toThrow("no steps");
});
