import { Random, textColumn } from "@lp/core";
import { parts, splitLearners } from "@lp/encoding";
import {
  bestTrial,
  checkOfflineConfig,
  evaluateLog,
  evaluateModel,
  OfflinePolicy,
  trainOffline,
  tuneOffline,
} from "@lp/pipeline";
import {
  atSteps,
  bestPolicy,
  decisionColumns,
  exactValue,
  greedyPolicy,
  simulateDecisions,
  simulateEvents,
  tabularProblem,
  tutoringPlatform,
} from "@lp/simulator";
import { tf, useBackend } from "@lp/tensor";
import { beforeAll, describe, expect, test } from "vitest";

beforeAll(() => useBackend("simd", { threads: 1 }));

const cql = {
  members: 3,
  hidden: 32,
  batchSize: 128,
  targetUpdate: 0.05,
  learningRate: 0.005,
  steps: 800,
};
const quick = { cql, boldness: [0.2, 0.6, 1], resamples: 200 };
const logOf = (problem, options) => decisionColumns(simulateDecisions(problem, options));

async function predict(model, batch) {
  const policy = new OfflinePolicy(model);
  return policy.predict(batch).finally(() => policy.dispose());
}

function gain(problem, table) {
  return exactValue(problem, table).value - exactValue(problem, problem.logger).value;
}

describe("a problem with delayed effects", () => {
  const problem = tabularProblem("misconception");
  const log = logOf(problem, { learners: 5000 });
  let [model, report, truth, leaked] = [];
  beforeAll(async () => {
    const before = tf.memory().numTensors;
    ({ model, report } = await trainOffline(log, { ...quick, boldness: [0.2, 0.6, 0.9] }));
    leaked = tf.memory().numTensors - before;
    truth = gain(problem, await predict(model, problem.cells));
  });

  test("the policy closes most of the gap, and more than a one-step-greedy one", () => {
    expect(["deploy", "trial"]).toContain(report.verdict);
    expect(truth).toBeGreaterThan(0.6 * gain(problem, bestPolicy(problem)));
    expect(truth).toBeGreaterThan(gain(problem, greedyPolicy(problem)));
  });

  test("the interval holds the exact improvement", () => {
    expect(report.improvement.lower).toBeLessThan(truth);
    expect(report.improvement.upper).toBeGreaterThan(truth);
  });

  test("no tensor leaks, and the model names no learner", () => {
    expect(leaked).toBe(0);
    const text = JSON.stringify(model);
    expect(log.learner.values.filter((name) => text.includes(`"${name}"`))).toEqual([]);
  });

  test("the model holds every setting, given or not", () => {
    expect(model.config).toMatchObject({
      split: { validation: 0.2, test: 0.3 },
      confidence: 0.95,
      resamples: 200,
      valueModel: "linear",
      cql: { ...cql, conservatism: 0.7, timeless: false },
    });
    expect(checkOfflineConfig(model.config)).toEqual(model.config);
  });

  test("on its own training log, a policy is evaluated on the test learners alone", async () => {
    const { diagnostics } = await evaluateModel(log, model, { resamples: 0 });
    expect(diagnostics.learners).toBe(report.log.learners.test);
  });

  test("on another log that reuses the learners' names, all of them count", async () => {
    const { diagnostics, improvement } = await evaluateModel(
      logOf(problem, { learners: 2000, seed: 2 }),
      model,
      { resamples: 0 },
    );
    expect(diagnostics.learners).toBe(2000);
    expect(improvement.value / truth).toBeCloseTo(1, 0);
  });

  test("states of another width are refused", async () => {
    await expect(predict(model, { rows: 1, state: [1] })).rejects.toThrow(/state features/);
  });
});

test("the reward's scale and a feature's origin leave the policy as it was", async () => {
  const problem = tabularProblem("stamina");
  const log = logOf(problem, { learners: 500 });
  const shift = (state) =>
    Float64Array.from(state, (value, cell) => value + (cell % log.stateSize === 0 ? 1000 : 0));
  const options = { ...quick, cql: { ...cql, steps: 100 } };
  const plain = await trainOffline(log, options);
  const moved = await trainOffline(
    { ...log, state: shift(log.state), reward: log.reward.map((reward) => 100 * reward) },
    options,
  );
  const before = await predict(plain.model, problem.cells);
  const after = await predict(moved.model, { ...problem.cells, state: shift(problem.cells.state) });
  expect(gain(problem, after)).toBeCloseTo(gain(problem, before), 3);
  expect(moved.report.improvement.value / plain.report.improvement.value).toBeCloseTo(100, 0);
});

test("estimated propensities earn at most a trial, and the verdict says so", async () => {
  const { report } = await trainOffline(
    logOf(tabularProblem("feedback"), { learners: 5000, propensities: false }),
    quick,
  );
  expect(report.verdict).toBe("trial");
  expect(report.assumptions.map(({ name }) => name)).toEqual(["estimated-propensities"]);
});

test("where no choice matters, nothing is recommended", async () => {
  const events = simulateEvents(tutoringPlatform({ choicesMatter: false }), {
    learners: 400,
    sessions: 2,
    propensities: true,
  });
  const { report } = await trainOffline(events, quick);
  expect(["keep", "inconclusive"]).toContain(report.verdict);
});

test("a group that the policy would harm keeps the old one", async () => {
  // Action 1 helps everyone who is trained on, but among the other learners it hurts where state_0 is 1.
  const random = Random.fromSeed(1);
  const learners = Array.from({ length: 3000 }, (_, index) => `u${index}`);
  const part = splitLearners(learners);
  const state = Float64Array.from(learners, () => Number(random.uniform() < 0.25));
  const action = learners.map(() => random.integer(2));
  const reward = Float64Array.from(action, (taken, row) =>
    random.normal(taken * (state[row] && part[row] !== parts.train ? -1 : 1), 0.5),
  );
  const propensity = reward.map(() => 0.5);
  const log = {
    length: 3000,
    learner: textColumn(learners),
    action: textColumn(action.map(String)),
    reward,
    propensity,
    state,
    stateSize: 1,
  };
  const { model, report } = await trainOffline(log, quick);
  expect(report.groups.filter((group) => group.keepsOldPolicy).map(({ name }) => name)).toEqual([
    "high state_0",
  ]);
  const probabilities = await predict(model, { rows: 2, state: [0, 1] });
  expect(probabilities[1]).toBeGreaterThan(0.95);
  expect(probabilities[3]).toBeCloseTo(0.5, 1);
  expect(report.verdict).toBe("deploy");
  expect(report.policy.account.join("\n")).toMatch(
    /When state_0 is at most 0 .* action “1” 2\.0 times as often/,
  );
});

test("two learners with three events between them are inconclusive", async () => {
  const events = [
    { learner: "a", item: "x", outcome: 1 },
    { learner: "b", item: "x", outcome: 0 },
    { learner: "b", item: "y", outcome: 1 },
  ];
  expect((await trainOffline(events, quick)).report.verdict).toBe("inconclusive");
});

test("baselines and ablations go before one judge, and the clone gains nothing", async () => {
  const events = simulateEvents(tutoringPlatform(), {
    learners: 100,
    sessions: 2,
    propensities: false,
  });
  const { report } = await trainOffline(events, {
    cql: { ...cql, steps: 50 },
    boldness: [0.1],
    resamples: 0,
    compare: true,
  });
  expect(report.comparisons.map(({ kind }) => kind[0]).join("")).toBe("bbbbblaaa");
  const named = (name) => report.comparisons.find((row) => row.name === name).evaluation;
  expect(named("Conservative and pruned").improvement).toEqual(report.improvement);
  expect(named("Behaviour cloning").improvements.snips.value).toBeCloseTo(0, 2);
  expect(new Set(report.comparisons.map(({ evaluation }) => evaluation.baseline.value)).size).toBe(
    1,
  );
});

test("a log's own target columns are evaluated, and a log without them is refused", async () => {
  const problem = tabularProblem("stamina");
  const simulated = simulateDecisions(problem, { learners: 3000 });
  const best = bestPolicy(problem);
  const log = decisionColumns(simulated);
  const { improvement } = await evaluateLog({
    ...log,
    targetProbs: Float64Array.from(atSteps(best, simulated)),
  });
  expect(improvement.lower).toBeLessThan(gain(problem, best));
  expect(improvement.upper).toBeGreaterThan(gain(problem, best));
  await expect(evaluateLog(log)).rejects.toThrow(/no policy to evaluate/);
});

test("a search resumes where it stopped, and only on the same log", async () => {
  const problem = tabularProblem("stamina");
  const log = logOf(problem, { learners: 300 });
  const options = { boldness: [0.3], cql: { steps: 20, hidden: 16, batchSize: 32 } };
  const whole = await tuneOffline(log, [0, 1, 2], options);
  const ran = [];
  const resumed = await tuneOffline(log, [0, 1, 2], {
    ...options,
    finished: whole.slice(0, 2),
    onTrial: ({ trial }) => void ran.push(trial),
  });
  expect([resumed, ran]).toEqual([whole, [2]]);
  await expect(
    tuneOffline(logOf(problem, { learners: 200 }), [0], { ...options, finished: whole }),
  ).rejects.toThrow(/another log/);
});

test("the best trial has the least tail risk among those with about the best lower bound", () => {
  const trial = (trial, lower, maxRatio, adequate = true) => ({
    trial,
    improvement: { value: lower + 1, lower },
    maxRatio,
    adequate,
  });
  expect(
    bestTrial([trial(0, 1, 2), trial(1, 2, 9), trial(2, 1.9, 5), trial(3, 9, 1, false)]).trial,
  ).toBe(2);
});

test("an unknown setting is refused", async () => {
  await expect(trainOffline([], { gama: 0.9 })).rejects.toThrow(/gama/);
});

test("a decision log's masks reach the policy, which shuns an action wherever it is closed", async () => {
  // Action 2 pays most, but only every other learner may take it.
  const random = Random.fromSeed(1);
  const learners = Array.from({ length: 1000 }, (_, index) => `u${index}`);
  const choices = learners.map((_, index) => 2 + (index % 2));
  const action = choices.map((count) => random.integer(count));
  const log = {
    length: 1000,
    learner: textColumn(learners),
    action: textColumn(action.map(String)),
    reward: Float64Array.from(action, (taken) => random.normal(taken, 0.5)),
    propensity: Float64Array.from(choices, (count) => 1 / count),
    mask: Uint8Array.from(choices.flatMap((count) => [1, 1, count - 2])),
    state: new Float64Array(),
    stateSize: 0,
  };
  const { report } = await trainOffline(log, { ...quick, cql: { ...cql, steps: 100 } });
  expect(report.verdict).toBe("deploy");
  // The best open action gains 0.5 for half of the learners, and 1 for the others.
  expect(report.improvement.value).toBeCloseTo(0.97 * 0.75, 0.7);
});
