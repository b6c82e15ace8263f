import { Random } from "@lp/core";
import { cleanEvents, historyOf } from "@lp/encoding";
import { defaultPathWeights } from "@lp/rewards";
import { compareWithLogger, englishCourse, SimulatedLearner, simulateEvents } from "@lp/simulator";
import { tf, useBackend } from "@lp/tensor";
import { beforeAll, expect, test } from "vitest";
import { judgePathModel, type PathModel, PathTutor, trainPaths } from "../src/index.ts";
import { parseModel, serializeModel } from "../src/node.ts";
import { FittedLearners } from "../src/paths/fitted-learners.ts";
import { pathWorth, trimPath } from "../src/paths/path-worth.ts";
import { sampleLog } from "../src/paths/samples.ts";
import { pathSettings } from "../src/paths/settings.ts";
import { pathVerdict } from "../src/paths/verdict.ts";

const course = englishCourse();
const { catalog, prerequisites } = course;
const encoder = { stateSize: 16, resourceSize: 8, maxSteps: 20, transitionSteps: 20 };
const config = { encoder, pathLength: 6, ppo: { steps: 4096 } };
const events = simulateEvents(course, { learners: 300, sessions: 2 });
const log = cleanEvents(events);

let trained: Awaited<ReturnType<typeof trainPaths>>;
let tutor: PathTutor;
beforeAll(async () => {
  await useBackend("simd", { threads: 1 });
  trained = await trainPaths(events, { catalog, prerequisites, config });
  tutor = await PathTutor.load(
    parseModel<PathModel>(serializeModel(trained.model).text, "model", "paths").model,
  );
});

test("a policy trained from the log alone earns a trial, and beats the logger in hidden truth", async () => {
  expect(trained.report.verdict).toBe("trial");
  const { masteryGain } = await compareWithLogger(course, tutor, {
    learners: 60,
    firstLearner: 5000,
    sessions: 2,
  });
  expect(masteryGain.difference - 3 * masteryGain.standardError).toBeGreaterThan(0);
});

test("neither the model nor its report names a learner", () => {
  const text = serializeModel(trained.model).text + JSON.stringify(trained.report);
  expect(log.learner.values.filter((id) => text.includes(`"${id}"`))).toEqual([]);
});

test("a model holds the value of every setting, and its settings are a valid configuration", () => {
  const { agent, config: saved } = trained.model;
  expect(agent.reward).toEqual(defaultPathWeights);
  expect(saved).toMatchObject({
    reward: agent.reward,
    rules: agent.rules,
    gamma: agent.gamma,
    judgeShare: 0.3,
    encoder: { stateSize: 16, window: 12, epochs: 3 },
    ppo: { steps: 4096, lambda: 0.5 },
  });
  expect(pathSettings(JSON.parse(JSON.stringify(saved)))).toEqual(saved);
});

test("trimming what is known before a path leaves its worth as it was", () => {
  const model = tutor.agent.encoder.knowledge;
  for (let learner = 0; learner < 50; learner++) {
    const history = historyOf(log, learner);
    const path = { start: model.recall(history.slice(0, -5)), events: history.slice(-5) };
    expect(pathWorth(model, trimPath(model, path))).toEqual(pathWorth(model, path));
  }
});

test("one very long history does not crowd the others out of a sample", () => {
  const long = Array.from({ length: 3000 }, () => ({ learner: "a", item: "x", outcome: 1 }));
  const sample = sampleLog(cleanEvents([...long, { learner: "b", item: "x", outcome: 0 }]));
  expect([...sample.learnerOffsets]).toEqual([0, 1000, 1001]);
});

test("fitted learners succeed as often as the model forecasts", () => {
  const model = tutor.agent.encoder.knowledge;
  const learners = new FittedLearners(model, log);
  const random = Random.fromSeed(1);
  const surprises = Array.from({ length: 3000 }, (_, seed) => {
    const [start, item] = [model.recall(), random.integer(catalog.length)];
    const { outcome } = learners.learner(start, seed).respond({ item: catalog[item].id });
    return outcome === undefined ? [] : outcome - model.forecast(start, item).success;
  }).flat();
  expect(
    Math.abs(surprises.reduce((sum, surprise) => sum + surprise) / surprises.length),
  ).toBeLessThan(0.04);
});

test("a new learner starts where nothing is required, and each step is expected to raise mastery", async () => {
  const memory = tutor.recall();
  const plan = await tutor.plan(memory, { goal: ["reading_04"] });
  const dependent = new Set(prerequisites.map(({ skill }) => skill));
  expect(plan.steps[0].skills.filter((skill) => dependent.has(skill))).toEqual([]);
  expect(plan.steps).toHaveLength(10);
  const route = plan.skills.map(({ skill }) => skill);
  expect(route.at(-1)).toBe("reading_04");
  for (const step of plan.steps) {
    expect(step.expectedMastery).toBeGreaterThanOrEqual(step.mastery);
    expect(route.some((skill) => step.reason.includes(skill))).toBe(true);
  }
  expect(plan.skills[0].expectedMastery).toBeGreaterThan(plan.skills[0].mastery);
  expect(await tutor.plan(memory, { goal: ["reading_04"] })).toEqual(plan);
  await expect(tutor.plan(memory, { goal: ["Reading 4"] })).rejects.toThrow('no skill "Reading 4"');
});

test("a decision is a distribution over allowed items, and its request does not outlive it", async () => {
  const memory = tutor.recall(historyOf(log, 0));
  const [free] = await tutor.decide([{ memory }], Random.fromSeed(1));
  expect(free.candidates.reduce((sum, { probability }) => sum + probability, 0)).toBeCloseTo(1, 9);
  expect(free.candidates).toContainEqual({
    item: free.chosen.item,
    probability: free.chosen.propensity,
  });
  const allowed = [free.candidates.at(-1).item];
  const [only, none] = await tutor.decide([
    { memory, allowed },
    { memory, allowed: [] },
  ]);
  expect(only.chosen).toMatchObject({ item: allowed[0], propensity: 1 });
  expect(none).toMatchObject({ status: "blocked", chosen: undefined, candidates: [] });
  expect((await tutor.decide([{ memory }], Random.fromSeed(1)))[0]).toEqual(free);
});

test("an item added after training can be recommended, and a tutor frees its tensors", async () => {
  const tensors = tf.memory().numTensors;
  const added = [{ id: "__proto__", skills: ["idioms"] }];
  const wider = await PathTutor.load(trained.model, { catalog: [...catalog, ...added] });
  const [{ chosen }] = await wider.decide([{ memory: wider.recall(), goal: ["idioms"] }]);
  expect(chosen.item).toBe("__proto__");
  wider.dispose();
  expect(tf.memory().numTensors).toBe(tensors);
});

test("an online update gives a nearby, unjudged model, and leaves the one in service", async () => {
  const random = Random.fromSeed(2);
  const paths = [];
  for (let number = 0; number < 16; number++) {
    const [learner, memory, served] = [
      SimulatedLearner.create(course, 9000 + number, 1),
      tutor.recall(),
      [],
    ];
    while (served.length < 8) {
      const [{ chosen }] = await tutor.decide([{ memory, time: learner.time }], random);
      served.push({ ...learner.respond({ item: chosen.item }), propensity: chosen.propensity });
      tutor.observe(memory, served.at(-1));
    }
    paths.push({ events: served });
  }
  const { model, diagnostics } = await tutor.update(paths);
  expect(diagnostics.kl).toBeGreaterThan(0);
  expect(diagnostics.kl).toBeLessThanOrEqual(0.02);
  expect(model.verdict).toBe("inconclusive");
  expect(model.agent.policy).not.toEqual(trained.model.agent.policy);
  expect((await tutor.agent.export()).policy).toEqual(trained.model.agent.policy);
});

test("a log in which nobody learns earns no trial", async () => {
  const random = Random.fromSeed(3);
  const flat = simulateEvents(course, { learners: 80, firstLearner: 7000, sessions: 2 });
  const outcome = flat.outcome.map(() => Number(random.uniform() < 0.6));
  const { verdict, reasons } = await judgePathModel(trained.model, { ...flat, outcome });
  expect([verdict, reasons[0]]).toEqual([
    "inconclusive",
    expect.stringContaining("does not show that practice"),
  ]);
});

test.each([
  ["trial", 50, [0.01, 0.3]],
  ["inconclusive", 49, [0.01, 0.3]],
  ["inconclusive", 50, [-0.1, 0.3]],
  ["keep", 50, [-0.3, 0.01]],
])(
  "the verdict is %s with %i learners and an interval of %j",
  (verdict, learners, [lower, upper]) => {
    const improvement = { value: (lower + upper) / 2, lower, upper };
    expect(
      pathVerdict({ ...trained.report.judgement, loggedDeviation: 1, learners, improvement })
        .verdict,
    ).toBe(verdict);
  },
);

test("three bare events still give a path, with no claim; a cycle or a wrong setting is refused", async () => {
  const few = ["x", "y", "z"].map((item, at) => ({ learner: "a", item, outcome: at % 2 }));
  const { report } = await trainPaths(few, { config: { ...config, ppo: { steps: 64 } } });
  expect(report).toMatchObject({ verdict: "inconclusive", judgement: undefined });
  expect(report.reasons[1]).toContain("about 200 learners");
  expect(report.notices).toEqual([expect.stringContaining('one skill, "general"')]);
  expect(report.examples[1].plan.steps.length).toBeGreaterThan(0);
  const cycle = [
    { prerequisite: "x", skill: "y" },
    { prerequisite: "y", skill: "x" },
  ];
  await expect(trainPaths(few, { prerequisites: cycle })).rejects.toThrow(/cycle/);
  await expect(trainPaths(few, { config: { pathLenght: 3 } })).rejects.toThrow("pathLenght");
});

test("a logged item that the catalog lacks is never recommended", async () => {
  const few = ["x", "y", "z"].map((item, at) => ({ learner: "a", item, outcome: at % 2 }));
  const options = { catalog: [{ id: "y", skills: [] }], config: { ...config, ppo: { steps: 64 } } };
  const { model, report } = await trainPaths(few, options);
  expect(report.notices).toEqual([
    expect.stringContaining('lacks 2 of the log\'s items, such as "x"'),
    expect.stringContaining("one skill"),
  ]);
  const narrow = await PathTutor.load(model);
  const [{ candidates }] = await narrow.decide([{ memory: narrow.recall(few) }]);
  expect(candidates).toEqual([{ item: "y", probability: 1 }]);
});

test("with no graph, a new learner starts where the log's learners did, unless a goal says otherwise", async () => {
  const random = Random.fromSeed(4);
  const inOrder = Array.from({ length: 20 * 48 }, (_, row) => ({
    learner: `l${Math.floor(row / 48)}`,
    item: `i${row % 48}`,
    skills: [`week ${Math.floor((row % 48) / 8)}`],
    outcome: Number(random.uniform() < 0.6),
  }));
  const { model } = await trainPaths(inOrder, {
    config: { ...config, judgeShare: 0, ppo: { steps: 64 } },
  });
  const ordered = await PathTutor.load(model);
  const weeks = async (history, request = {}) => {
    const [{ candidates }] = await ordered.decide([
      { memory: ordered.recall(history), ...request },
    ]);
    return [...new Set(candidates.map(({ item }) => Math.floor(item.slice(1) / 8)))].sort();
  };
  expect(await weeks([])).toEqual([0]);
  expect((await weeks(inOrder.slice(0, 20))).at(-1)).toBe(2);
  expect(await weeks([], { goal: ["week 5"] })).toEqual([5]);
  expect(await weeks([], { allowed: ["i47"] })).toEqual([5]);
});
