import { trainPaths } from "@lp/pipeline";
import { promote, updatePaths } from "@lp/serve";
import { englishCourse, SimulatedLearner, simulateEvents } from "@lp/simulator";
import { useBackend } from "@lp/tensor";
import { expect, test } from "vitest";
import { teach } from "../../bench/src/serving/loop.ts";
import { open } from "./setup.ts";

test("a path policy is served, and its online update goes through the gate", async () => {
  await useBackend("simd", { threads: 1 });
  const platform = englishCourse();
  const { prerequisites } = platform;
  const config = {
    encoder: { stateSize: 16, resourceSize: 8, maxSteps: 10, transitionSteps: 10 },
    pathLength: 4,
    ppo: { steps: 256 },
  };
  const log = simulateEvents(platform, { learners: 25, sessions: 2 });
  const { model } = await trainPaths(log, { catalog: platform.catalog, prerequisites, config });
  const [retired, ...kept] = platform.catalog;
  const added = { ...retired, id: "added" };
  const recommender = await open({ catalog: [...kept, added], prerequisites, model });
  const { store, state } = recommender;

  const decision = await recommender.recommend({ learner: "a", steps: 4 });
  expect(decision).toMatchObject({
    policy: state.rollout.serving,
    fallback: false,
    action: undefined,
  });
  expect(decision.path).toHaveLength(4);
  expect(decision.candidates.reduce((sum, { probability }) => sum + probability, 0)).toBeCloseTo(
    1,
    9,
  );
  expect(decision.candidates.map(({ item }) => item)).not.toContain(retired.id);
  expect(await recommender.recommend({ learner: "a", allowed: ["added"] })).toMatchObject({
    item: "added",
    propensity: 1,
  });

  const bare = await open({ catalog: undefined, prerequisites: undefined, model });
  const second = await open({ catalog: platform.catalog, prerequisites, model });
  const [own, given] = await Promise.all(
    [bare, second].map((one) => one.recommend({ learner: "a" })),
  );
  expect(own).toMatchObject({
    title: given.title,
    eventType: given.eventType,
    candidates: given.candidates,
  });

  const pupil = (number) => SimulatedLearner.create(platform, 100 + number);
  await teach({ recommender: second, client: second, pupil, served: 0 }, 40);
  const candidate = await updatePaths(second.store);
  expect(candidate.agent.policy).not.toEqual(model.agent.policy);
  const { change, serving } = await promote(second.store, candidate);
  expect(change).toMatchObject({ verdict: "inconclusive", action: "refuse" });
  expect(change.reasons[0]).toMatch(/^Only \d+ learners/);

  const { reading } = state.policies[0];
  reading.gauges.drift.active = true;
  await store.registry.addReading(serving, reading, 0);
  await expect(updatePaths(store)).rejects.toThrow(/paused while the drift guardrail/);
});
