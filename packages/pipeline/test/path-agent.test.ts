import { Random } from "@lp/core";
import { cleanEvents } from "@lp/encoding";
import { play } from "@lp/ppo";
import { englishCourse, SimulatedLearner, simulateHistories } from "@lp/simulator";
import { StateEncoder } from "@lp/state-encoder";
import { tf, useBackend } from "@lp/tensor";
import { expect, test } from "vitest";
import {
  cloneLog,
  PathAgent,
  PathEnvironment,
  trainAgent,
  updateAgent,
} from "../src/paths/agent/index.ts";

await useBackend("simd", { threads: 1 });
const course = englishCourse();
const { catalog, prerequisites } = course;
const histories = [...simulateHistories(course, { learners: 150, sessions: 3 })];
const sizes = { stateSize: 8, resourceSize: 4, window: 3, epochs: 1, transitionSteps: 0 };
const encoder = await StateEncoder.fit(cleanEvents(histories.flat()), {
  catalog,
  prerequisites,
  ...sizes,
});
const create = (options = {}) =>
  PathAgent.create(encoder, { prerequisites, rules: { limit: 12 }, ...options });
const starts = Array.from({ length: 64 }, (_, number) => {
  const learner = SimulatedLearner.create(course, number, 2);
  const history = learner.loggedSession();
  learner.nextSession();
  return { history, learner: (seed) => learner.twin(seed) };
});
const sum = (values) => values.reduce((total, value) => total + value);

test("training raises the return, leaks nothing, and survives saving", async () => {
  const tensors = tf.memory().numTensors;
  const agent = await create();
  const environment = new PathEnvironment(agent, starts, { pathLength: 10 });
  const score = async () => sum(await play(agent.policy, environment, { episodes: 128 }));
  const before = await score();
  await trainAgent(agent, starts, { steps: 4096, pathLength: 10 });
  expect(await score()).toBeGreaterThan(1.05 * before);

  const loaded = await PathAgent.create(encoder, structuredClone(await agent.export()));
  const [[original], [again]] = await Promise.all(
    [agent, loaded].map((one) => one.choose([one.recall(histories[0])])),
  );
  expect(again.probabilities).toEqual(original.probabilities);
  agent.dispose();
  loaded.dispose();
  expect(tf.memory().numTensors).toBe(tensors);
});

test("only open, allowed items are chosen, and with none the agent says so", async () => {
  const agent = await create();
  const random = Random.fromSeed(1);
  const allowed = catalog.filter(() => random.uniform() < 0.3).map(({ id }) => id);
  const learners = [[], ...histories].map((history) =>
    agent.recall(history, { allowed, goal: ["writing_09"] }),
  );
  const { items, graph } = agent.curriculum;
  const choices = (await agent.choose(learners, random)).filter(
    ({ status }) => status !== "blocked",
  );
  expect(choices.length).toBeGreaterThan(100);
  for (const { item, offer, probabilities, propensity } of choices) {
    expect(allowed).toContain(items[item].id);
    expect(propensity).toBe(probabilities[offer.items.indexOf(item)]);
    expect(agent.explain(offer, [item])[0].kept).toBe(true);
    for (const link of prerequisites.filter(({ skill }) => items[item].skills.includes(skill))) {
      expect(
        offer.learner.mastery[graph.skillNumbers.get(link.prerequisite)],
      ).toBeGreaterThanOrEqual(0.6);
    }
  }
  expect(await agent.choose([agent.recall([], { allowed: [] })])).toMatchObject([
    { status: "blocked", item: -1 },
  ]);
});

test("an easy skill is neither mastered nor a way in until the learner has shown it", async () => {
  const agent = await create({ rules: { limit: 400, masteredAt: 0.3, unlockAt: 0.2 } });
  const goal = ["vocabulary_02"];
  const right = { learner: "a", item: catalog[24].id, outcome: 1 };
  const learners = [[], [right], [right, right]].map((history) => agent.recall(history, { goal }));
  const offers = await agent.offer(learners);
  expect(offers.map(({ status }) => status === "complete")).toEqual([false, false, true]);
  expect(agent.explain(offers[0], [24])[0]).toMatchObject({
    cause: "locked",
    skill: "vocabulary_01",
  });
  expect(agent.explain(offers[2], [0])[0].cause).toBe("review");
});

test("a retired item is never offered, even after saving, and its skill locks nothing", async () => {
  const current = catalog.filter(({ skills }) => !skills.includes("vocabulary_01"));
  const saved = await (await create({ offered: current.map(({ id }) => id) })).export();
  const agent = await PathAgent.create(encoder, saved);
  const requests = [{ goal: ["vocabulary_02"] }, { allowed: [catalog[0].id] }];
  const [open, shut] = await agent.offer(requests.map((request) => agent.recall([], request)));
  expect(new Set(open.items.flatMap((item) => catalog[item].skills))).toContain("vocabulary_02");
  expect(current).toEqual(expect.arrayContaining(open.items.map((item) => catalog[item])));
  expect(shut.status).toBe("blocked");
});

test("meeting the goal ends a path, and pays for the steps saved", async () => {
  const agent = await create({ reward: { gain: 0 } });
  const learner = () => ({
    left: false,
    respond: ({ item }) => ({ learner: "a", item, outcome: 1 }),
  });
  const environment = new PathEnvironment(agent, [
    { history: [], goal: ["vocabulary_01"], learner },
  ]);
  await environment.reset([0], [0]);
  const results = [];
  while (!results.at(-1)?.terminated && results.length < 30)
    results.push(...(await environment.step([0], [0])));
  expect(results.at(-1).terminated).toBe(true);
  expect(results.at(-1).reward).toBeGreaterThan(0.08 * 9);
});

test("cloning beats a uniform guess at the logger's choices", async () => {
  const { cloned, logLikelihood } = await cloneLog(await create(), histories, { maxEvents: 4000 });
  expect(cloned).toBeGreaterThan(100);
  expect(logLikelihood).toBeGreaterThan(-Math.log(12));
});

test("served paths are retraced with the candidates that they were chosen from", async () => {
  const agent = await create();
  const random = Random.fromSeed(1);
  const paths = starts.slice(0, 8).map(({ history }) => ({ history, events: [] }));
  const learners = starts.map((start) => start.learner(1));
  const memories = paths.map(({ history }) => agent.recall(history));
  for (let step = 0; step < 5; step++) {
    for (const [at, memory] of memories.entries()) memory.time = learners[at].time;
    for (const [at, { item, propensity }] of (await agent.choose(memories, random)).entries()) {
      // At one step a guardrail serves an item that is still locked.
      const event = learners[at].respond({ item: step === 2 ? catalog[383].id : catalog[item].id });
      agent.observe(memories[at], event);
      paths[at].events.push({ ...event, propensity });
    }
  }
  const still = await updateAgent(agent, paths, { learningRate: 0, clip: 1e-4 });
  expect(still.clipFraction).toBe(0);
  expect((await updateAgent(agent, paths, { learningRate: 0.01 })).kl).toSatisfy(
    (kl) => kl > 0 && kl <= 0.02,
  );
});
