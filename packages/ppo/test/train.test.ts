import { mean, Random } from "@lp/core";
import { tf, useBackend } from "@lp/tensor";
import { expect, test } from "vitest";
import { ActorCritic, candidateScorer, play, trainPpo, vectorScorer } from "../src/index.ts";
import { corridor, many, market } from "./worlds.ts";

await useBackend();
const chooser = () => candidateScorer({ stateSize: 1, featureSize: 1, actions: 5, hidden: [8] });
const walker = (actions = 3) => vectorScorer({ stateSize: 1, actions, hidden: [8] });
const quick = { steps: 2048, rolloutSteps: 16, epochs: 3, learningRate: 0.02 };
const short = { ...quick, steps: 512, entropyWeight: [0.05, 0], learningRate: [0.02, 0.001] };

async function weightsAfter(environments, options) {
  const policy = new ActorCritic(chooser(), 1);
  await trainPpo(policy, environments, options);
  const { weights } = await policy.export();
  policy.dispose();
  return weights;
}

test.each([{}, { advantageSteps: 2 }])("waits for a delayed reward, with %o", async (options) => {
  const policy = new ActorCritic(walker());
  const rounds = await trainPpo(policy, many(corridor), { ...quick, ...options });
  expect(mean(await play(policy, many(corridor), { episodes: 50 }))).toBeGreaterThan(0.9);
  expect(rounds.at(-1).entropy).toBeLessThan(rounds[0].entropy / 2);
  expect(rounds[0].kl).toBeGreaterThan(0);
});

test("picks the best of candidates that it has never seen", async () => {
  const policy = new ActorCritic(chooser());
  await trainPpo(policy, many(market), quick);
  const offers = [1, -1].map((sign) => ({ state: [sign], candidates: [0.1, -0.7, 0.8] }));
  expect((await policy.decide(offers)).map(({ action }) => action)).toEqual([2, 1]);
});

test.each([
  ["truncated", 2],
  ["terminated", 1],
])("a step that pays 1 and is %s is worth %d at γ = 0.5", async (end, worth) => {
  const result = { observation: [1], reward: 1, terminated: false, truncated: false, [end]: true };
  const policy = new ActorCritic(walker(2));
  await trainPpo(
    policy,
    many(() => ({ reset: () => [1], step: () => result })),
    {
      ...quick,
      gamma: 0.5,
      learningRate: [0.05, 0],
    },
  );
  expect((await policy.decide([[1]]))[0].value).toBeCloseTo(worth, 1);
});

test("one seed gives one policy, in separate or in asynchronous batched environments", async () => {
  const lanes = many(market);
  const together = {
    size: lanes.length,
    reset: async (slots, seeds) => slots.map((slot, at) => lanes[slot].reset({ seed: seeds[at] })),
    step: async (slots, actions) => slots.map((slot, at) => lanes[slot].step(actions[at])),
  };
  const weights = await weightsAfter(many(market), short);
  expect(await weightsAfter(together, short)).toEqual(weights);
  expect(await weightsAfter(many(market), { ...short, seed: 1 })).not.toEqual(weights);
});

test("the scale of rewards changes nothing", async () => {
  const scaled = await weightsAfter(
    many(() => market({ scale: 1024 })),
    short,
  );
  expect(scaled).toEqual(await weightsAfter(many(market), short));
});

test("a run that is aborted mid-episode resumes exactly, and neither leaks", async () => {
  const before = tf.memory().numTensors;
  const stop = new AbortController();
  let resume: unknown;
  const onRound = async ({ steps }, checkpoint) => {
    resume = structuredClone(await checkpoint());
    if (steps === 256) stop.abort(new Error("stopped"));
  };
  const policy = new ActorCritic(chooser(), 1);
  await expect(
    trainPpo(policy, many(market), { ...short, onRound, signal: stop.signal }),
  ).rejects.toThrow("stopped");
  policy.dispose();
  expect(await weightsAfter(many(market), { ...short, resume })).toEqual(
    await weightsAfter(many(market), short),
  );
  expect(tf.memory().numTensors).toBe(before);
  await expect(weightsAfter(many(market, 2), { ...short, resume })).rejects.toThrow(
    "8 environments",
  );
});

test("timers run during training, even within one rollout", async () => {
  const stop = new AbortController();
  const policy = new ActorCritic(walker());
  const world = corridor();
  const step = (action) => {
    stop.signal.throwIfAborted();
    return world.step(action);
  };
  setTimeout(() => stop.abort(new Error("the timer ran")));
  const options = { steps: 1e6, rolloutSteps: 1e6 };
  await expect(trainPpo(policy, [{ ...world, step }], options)).rejects.toThrow("the timer ran");
});

test("a rollout of 65 with batches of 64, or of one step, stays finite", async () => {
  const policy = new ActorCritic(walker());
  const rounds = await trainPpo(policy, [corridor()], { steps: 66, rolloutSteps: 65, epochs: 2 });
  expect(rounds.map(({ steps }) => steps)).toEqual([65, 66]);
  const numbers = [...rounds.flatMap(Object.values), ...(await policy.export()).weights];
  expect(numbers.every(Number.isFinite)).toBe(true);
});

test("no update goes past maxKl", async () => {
  const options = { ...short, learningRate: 0.1, maxKl: 0.005 };
  const rounds = await trainPpo(new ActorCritic(chooser()), many(market), options);
  expect(Math.max(...rounds.map(({ kl }) => kl))).toBeLessThanOrEqual(0.005);
  expect(rounds[0]).toMatchObject({ epochs: 1, kl: expect.toSatisfy((kl) => kl > 0.0005) });
});

test("with every action masked, there is no action, and an episode ends", async () => {
  const policy = new ActorCritic(walker(2));
  const shut = { state: [0], mask: [0, 0] };
  expect(await policy.decide([shut], Random.fromSeed(1))).toMatchObject([
    { action: -1, propensity: 0 },
  ]);
  const step = () => ({ observation: shut, reward: 1, terminated: false, truncated: false });
  const [round] = await trainPpo(policy, [{ reset: () => [0], step }], { steps: 10, epochs: 1 });
  expect(round).toMatchObject({ episodes: 10, meanReturn: 1 });
  await expect(trainPpo(policy, [{ reset: () => shut, step }], { steps: 1 })).rejects.toThrow(
    "masked",
  );
});

test("the favourite action is not served once it is locked", async () => {
  const policy = new ActorCritic(walker());
  await trainPpo(policy, many(corridor), quick);
  const { probabilities } = await policy.assess([
    { state: [0], mask: [1, 1, 0] },
    { state: [0], mask: [1, 0, 0] },
  ]);
  expect(probabilities[1]).toBeGreaterThan(0.9);
  expect([...probabilities.slice(3)]).toEqual([1, 0, 0]);
});

test("1,400 candidates with extreme scores give a valid distribution", async () => {
  const scorer = {
    actions: 1400,
    fields: { state: { size: 1400 } },
    parameters: { unused: { shape: [1] } },
    forward: (_, { state }) => ({ scores: state, values: tf.zeros([state.shape[0]]) }),
  };
  const random = Random.fromSeed(1);
  for (const [centre, spread] of [
    [0, 1],
    [0, 1e4],
    [0, 1e37],
    [-1e35, 1],
  ]) {
    const state = Array.from({ length: 1400 }, () => random.normal(centre, spread));
    const mask = state.map((_, at) => at % 2);
    const { probabilities } = await new ActorCritic(scorer).assess([{ state, mask }]);
    expect(mean(probabilities) * 1400).toBeCloseTo(1, 12);
    expect(probabilities.every((p, at) => (mask[at] ? p >= 0 : p === 0))).toBe(true);
  }
});

test("room for more candidates changes no update", async () => {
  const roomy = new ActorCritic(
    candidateScorer({ stateSize: 1, featureSize: 1, actions: 12, hidden: [8] }),
    1,
  );
  const options = { ...short, steps: 128 };
  await trainPpo(roomy, many(market), options);
  const tight = [...(await weightsAfter(many(market), options))];
  expect([...(await roomy.export()).weights]).toEqual(
    tight.map((weight) => expect.closeTo(weight, 3)),
  );
});

test("bad observations, rewards and options are named", async () => {
  const policy = new ActorCritic(chooser());
  await expect(policy.assess([{ state: [NaN], candidates: [1] }])).rejects.toThrow("state[0]");
  await expect(policy.assess([{ state: [1, 2], candidates: [1] }])).rejects.toThrow(
    "1 numbers; got 2",
  );
  await expect(policy.assess([{ state: [1], candidates: Array(6).fill(0) }])).rejects.toThrow(
    "up to 5",
  );
  await expect(trainPpo(policy, [market({ scale: NaN })], quick)).rejects.toThrow("A reward");
  await expect(trainPpo(policy, Array(2).fill(market()), quick)).rejects.toThrow("separate");
  await expect(trainPpo(policy, [market()], { ...quick, gamma: 2 })).rejects.toThrow("gamma");
});
