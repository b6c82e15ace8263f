import { Random, statesOf } from "@lp/core";
import { encodeEvents, OfflinePolicy, sessionScorer, trainOffline } from "@lp/pipeline";
import { serializeModel } from "@lp/pipeline/node";
import { promote, Recommender, readEvents, rollBack } from "@lp/serve";
import { useBackend } from "@lp/tensor";
import { beforeAll, expect, test, vi } from "vitest";
import { teach } from "../../bench/src/serving/loop.ts";
import { compareArms } from "../src/rollout/arms.ts";
import { goMissingByAction } from "../src/rollout/gate.ts";
import { onTrial, revise } from "../src/rollout/state.ts";
import { course, pupil } from "./school.ts";
import { onEachStore, open, scratch, start, step } from "./setup.ts";

const quick = {
  cql: { steps: 100, hidden: 16, batchSize: 64, members: 2 },
  boldness: [0.7],
  resamples: 0,
};
const schoolOf = (recommender) => ({ recommender, client: recommender, pupil, served: 0 });
let [model, version, fitted] = [];

beforeAll(async () => {
  await useBackend("simd", { threads: 1 });
  const recommender = await Recommender.open({ store: ":memory:", ...course, seed: 1 });
  await teach(schoolOf(recommender), 150);
  const events = await readEvents(recommender.store);
  await recommender.close();
  ({ model } = await trainOffline(events, quick));
  version = serializeModel(model).id;
  const plain = events.map((event) => ({ ...event, action: undefined, propensity: undefined }));
  fitted = (await trainOffline(plain, quick)).model;
});

async function policiesOf(recommender) {
  await recommender.refresh();
  const decisions = await Promise.all(
    Array.from({ length: 100 }, (_, learner) => recommender.recommend({ learner })),
  );
  return decisions.map(({ policy }) => policy);
}

test("the probabilities that were served equal those that training computes from the store", async () => {
  const recommender = await open({ ...course, model, cachedLearners: 3 });
  const random = Random.fromSeed(1);
  const served = new Map();
  for (let turn = 0, time = start; turn < 150; turn++) {
    time += turn % 40 === 39 ? 9e7 : 20_000;
    const decision = await recommender.recommend({
      learner: random.integer(5),
      time,
      course: turn < 100 ? "a" : "b",
    });
    if (turn % 11 === 0) continue;
    const { decisionId, actions } = decision;
    await recommender.record({
      decisionId,
      score: random.uniform(),
      hints: random.integer(2),
      timeOnTask: turn,
    });
    served.set(decisionId, Object.values(actions));
  }
  const events = await readEvents(recommender.store);
  const { log } = encodeEvents(events, model.encoding.model);
  const policy = new OfflinePolicy(model);
  const trained = await policy.probabilities(statesOf(log));
  policy.dispose();
  const live = events.flatMap(({ decisionId }) => served.get(decisionId));
  expect(live).toHaveLength(trained.length);
  expect(Math.max(...live.map((p, cell) => Math.abs(p - trained[cell])))).toBeLessThan(1e-4);
  expect(log.propensity).toEqual(Float64Array.from(events, ({ propensity }) => propensity));
});

onEachStore((create) => {
  test("shadow, a sticky share, an override and rollback reach every instance with no restart", async () => {
    const location = await create();
    const [first, second] = [
      await open({ ...course, store: location }),
      await open({ ...course, store: location }),
    ];
    const { store } = first;
    expect((await promote(store, model)).change).toMatchObject({
      verdict: "inconclusive",
      action: "refuse",
    });

    await promote(store, model, { shadow: true });
    await vi.waitFor(() => expect(second.state.policies).toHaveLength(2), { timeout: 60_000 });
    expect(await second.recommend({ learner: "a" })).toMatchObject({
      policy: "cold-start",
      shadow: { policy: version },
    });

    await promote(store, model, { share: 0.3, override: "A pilot" });
    const policies = await policiesOf(first);
    expect(await policiesOf(second)).toEqual(policies);
    expect(Math.abs(policies.filter((policy) => policy === version).length - 30)).toBeLessThan(19);
    await expect(promote(store, fitted)).rejects.toThrow(/is on trial/);
    expect(await promote(store, model)).toMatchObject({
      candidate: { share: 0.3 },
      change: { action: "wait" },
    });

    await promote(store, model, { override: "The head asked" });
    await second.refresh();
    expect((await second.recommend({ learner: "a" })).policy).toBe(version);
    expect((await store.registry.rollout()).change).toMatchObject({
      verdict: "inconclusive",
      override: "The head asked",
    });
    await rollBack(store);
    await second.refresh();
    expect((await second.recommend({ learner: "a" })).policy).toBe("cold-start");
    await expect(rollBack(store)).rejects.toThrow(/nothing to roll back/);
  });
});

test("a corrupt model is refused while the old one goes on serving, even after a restart", async () => {
  const options = { ...course, store: scratch("store.db") };
  const recommender = await open({ ...options, model });
  const { registry } = recommender.store;
  const broken = structuredClone(model);
  broken.cql.improvement.sharpness = Number.NaN;
  for (const bad of [broken, { ...model, cql: {} }, { ...model, actions: ["A", "B"] }]) {
    await expect(promote(recommender.store, bad, { override: "Try" })).rejects.toMatchObject({
      name: "ModelError",
    });
  }
  const { id, text } = serializeModel(fitted);
  await registry.addModel({ id, text: text.replace('"difficulty":', '"difficulty":1,"was":') });
  await registry.addRollout(
    revise(await registry.rollout(), { time: 0, action: "deploy", version: id }),
  );
  await recommender.refresh();
  for (const instance of [recommender, await open(options)]) {
    expect(instance.state.problem).toMatch(/Revision 2 is refused.*damaged/);
    expect((await instance.recommend({ learner: "a" })).policy).toBe(version);
  }
});

test("starting again with the same model does not undo a rollback", async () => {
  const options = { ...course, store: scratch("store.db"), model };
  await rollBack((await open(options)).store);
  expect((await open(options)).state.rollout.serving).toBe("cold-start");
});

test("nor does it where the model was promoted before a start named it", async () => {
  const options = { ...course, store: scratch("store.db") };
  await promote((await open(options)).store, model, { override: "A test" });
  await rollBack((await open({ ...options, model })).store);
  expect((await open({ ...options, model })).state.rollout.serving).toBe("cold-start");
});

test("with no catalog, the items are the store's last ones, or else the model's", async () => {
  const bare = { store: scratch("store.db"), catalog: undefined, prerequisites: undefined };
  await expect(open(bare)).rejects.toThrow(/Give a catalog, or a trained model/);
  const { policy, fallback, item } = await step(await open({ ...bare, model: fitted }), {
    learner: "a",
  });
  expect([policy, fallback]).toEqual([serializeModel(fitted).id, false]);
  expect(course.catalog.map(({ id }) => id)).toContain(item);
  expect((await step(await open(bare), { learner: "b" })).policy).toBe(policy);

  const catalog = [
    { id: "first", skills: ["fractions"] },
    { id: "second", skills: ["ratio"] },
  ];
  await open({ ...bare, catalog, prerequisites: [{ prerequisite: "fractions", skill: "ratio" }] });
  const { candidates } = await step(await open({ ...bare, model }), { learner: "c" });
  expect(new Set(candidates.map(({ item }) => item))).toEqual(new Set(["first"]));
});

test("a trial that harms is ended by its own results, once its sessions are over", async () => {
  const recommender = await open(course);
  await promote(recommender.store, model, { share: 0.5, override: "A test" });
  await recommender.refresh();
  const allowed = ["item-20", "item-21"];
  const random = Random.fromSeed(1);
  for (let learner = 0; learner < 300; learner++) {
    const { decisionId, policy } = await recommender.recommend({ learner, allowed, time: start });
    await recommender.record({
      decisionId,
      correct: random.uniform() < (policy === version ? 0.2 : 0.7),
    });
  }
  const early = await promote(recommender.store, model, { clock: () => start + 60_000 });
  expect(early.change.reasons[0]).toMatch(/^0 learners on trial and 0 others have finished/);
  expect(await promote(recommender.store, model)).toMatchObject({
    serving: "cold-start",
    candidate: undefined,
    change: { verdict: "keep", action: "roll-back" },
  });
});

test("a trial does not win by easier items whose difficulty the reward underrates", async () => {
  const rated = structuredClone(model);
  rated.encoding.model.encoder.showsLearning = true;
  const [easy, hard] = ["item-20", "item-21"];
  for (const item of rated.encoding.model.encoder.items)
    item.difficulty = item.id === easy ? -1 : 1;
  const recommender = await open(course);
  const rollout = await promote(recommender.store, rated, { share: 0.5, override: "A test" });
  await recommender.refresh();
  const { encoding } = rated;
  const expected = (item) =>
    0.5 - sessionScorer(encoding.model)([], [{ learner: "", item, outcome: 0.5 }], false)[0] / 0.7;
  for (let number = 0; number < 200; number++) {
    const learner = String(number);
    const item = onTrial(rollout, learner) ? easy : hard;
    const { decisionId } = await recommender.recommend({ learner, allowed: [item], time: start });
    // Nobody learns. The items are only a little further apart than they were rated.
    await recommender.record({
      decisionId,
      score: expected(item) + (item === easy ? 0.03 : -0.03),
    });
  }
  const { change } = await promote(recommender.store, rated);
  expect(change.improvement.value).toBeGreaterThan(0.03);
  expect(change.verdict).toBe("inconclusive");
});

test.each([
  [true, "deploy"],
  [false, "inconclusive"],
])(
  "where the log's showing learning is %s, a trial with a higher reward gets %s",
  async (showsLearning, verdict) => {
    const tried = structuredClone(model);
    tried.encoding.model.encoder.showsLearning = showsLearning;
    const recommender = await open(course);
    const rollout = await promote(recommender.store, tried, { share: 0.5, override: "A test" });
    await recommender.refresh();
    for (let learner = 0; learner < 150; learner++) {
      await step(
        recommender,
        { learner, allowed: ["item-20"], time: start },
        onTrial(rollout, String(learner)),
      );
    }
    expect((await promote(recommender.store, tried)).change.verdict).toBe(verdict);
  },
);

test("a guardrail in force is shared through the store, and is in the logged propensity", async () => {
  const options = { ...course, store: scratch("store.db"), model };
  const ordinary = { evidence: 1 }; // So that this model's own support is too low.
  const guardrails = { decisions: 40, learners: 10, ordinary };
  const watcher = await open({ ...options, guardrails });
  const before = await watcher.recommend({ learner: "new" });
  await policiesOf(watcher);
  const after = await (await open(options)).recommend({ learner: "new" });
  expect([before.guardrails, after.guardrails.includes("evidence")]).toEqual([[], true]);
  expect(after.actions).not.toEqual(before.actions);
  expect(after.actionPropensity).toBe(after.actions[after.action]);
});

test("a model with a fitted item rule keeps to today's catalog, its locks, and exact propensities", async () => {
  const catalog = [
    ...course.catalog.slice(4, 12),
    { id: "added", skills: ["fractions"] },
    { id: "later", skills: ["ratio"] },
  ];
  const prerequisites = [{ prerequisite: "fractions", skill: "ratio" }];
  const recommender = await open({ catalog, prerequisites, model: fitted });
  const draws = await Promise.all(
    Array.from({ length: 600 }, (_, learner) => recommender.recommend({ learner })),
  );
  const propensities = new Map(draws.map(({ item, propensity }) => [item, propensity]));
  expect(catalog.slice(0, -1).map(({ id }) => id)).toEqual(
    expect.arrayContaining([...propensities.keys()]),
  );
  for (const [item, p] of propensities) {
    const share = draws.filter((draw) => draw.item === item).length / draws.length;
    expect(Math.abs(share - p)).toBeLessThan(4 * Math.sqrt(p / draws.length) + 0.002);
  }
  expect(await step(recommender, { learner: "a", allowed: ["added"] })).toMatchObject({
    item: "added",
    fallback: false,
  });
  expect(await readEvents(recommender.store)).toMatchObject([
    { action: undefined, propensity: undefined },
  ]);
});

test("prerequisites narrow a fitted item rule's course, and do not replace it", async () => {
  const coursed = structuredClone(fitted);
  const inCourse = (id) => Number(id.split("-")[1]) % 2 === 0;
  for (const item of coursed.encoding.model.encoder.items)
    item.courses = [inCourse(item.id) ? "a" : "b"];
  const catalog = [...course.catalog, { id: "later", skills: ["ratio"] }];
  const prerequisites = [{ prerequisite: "fractions", skill: "ratio" }];
  const recommender = await open({ catalog, prerequisites, model: coursed });
  for (let learner = 0; learner < 10; learner++) {
    const { candidates, fallback, reasons } = await recommender.recommend({ learner, course: "a" });
    expect([fallback, candidates.filter(({ item }) => !inCourse(item))]).toEqual([false, []]);
    expect(reasons).toEqual(["It introduces fractions."]);
  }
});

test("with no true effect, twenty looks at a trial seldom give a deploy", () => {
  const random = Random.fromSeed(1);
  const skewed = (count) => Array.from({ length: count }, () => Math.log(1 - random.uniform()));
  let deploys = 0;
  for (let run = 0; run < 200; run++) {
    const [trial, control] = [skewed(400), skewed(1600)];
    const looks = Array.from({ length: 20 }, (_, n) =>
      compareArms(trial.slice(0, 20 * (n + 1)), control.slice(0, 80 * (n + 1))),
    );
    deploys += looks.some(({ verdict }) => verdict === "deploy");
  }
  expect(deploys).toBeLessThanOrEqual(5);
});

test("outcomes that go missing by action are told from those that go missing by chance", () => {
  const missing = (easy, hard) =>
    Array.from({ length: easy + hard }, (_, n) => ({
      action: n < easy ? "easy" : "hard",
      actions: { easy: 0.7, hard: 0.3 },
    }));
  expect([goMissingByAction(missing(135, 65)), goMissingByAction(missing(100, 100))]).toEqual([
    false,
    true,
  ]);
});
