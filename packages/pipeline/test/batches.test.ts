import { selectEpisodes } from "@lp/core";
import {
  atSteps,
  bestPolicy,
  decisionColumns,
  simulateDecisions,
  tabularProblem,
} from "@lp/simulator";
import { useBackend } from "@lp/tensor";
import { beforeAll, describe, expect, test } from "vitest";
import {
  evaluateLog,
  evaluateModel,
  evaluateModelInBatches,
  mergeSums,
  sumBatches,
  trainOffline,
} from "../src/index.ts";

const problem = tabularProblem("stamina");
const settings = { resamples: 100 };

/** A log whole, and in three batches of which one is a single learner. */
function simulate(options) {
  const simulated = simulateDecisions(problem, { learners: 400, ...options });
  const log = { ...simulated, targetProbs: atSteps(bestPolicy(problem), simulated) };
  const batchOf = (episode) => (episode === 0 ? 2 : episode % 2);
  const batches = [0, 1, 2].map((batch) =>
    decisionColumns(selectEpisodes(log, (episode) => batchOf(episode) === batch)),
  );
  return { whole: decisionColumns(log), batches };
}

function expectSameWeights(actual, expected) {
  expect(actual.diagnostics.learners).toBe(expected.diagnostics.learners);
  for (const key of ["value", "lower", "upper"])
    expect(actual.estimates.snips[key]).toBeCloseTo(expected.estimates.snips[key], 5);
}

const { whole, batches } = simulate({ seed: 1 });
beforeAll(() => useBackend("simd"));

test("batches give the whole log's weighted estimates, and have a value model", async () => {
  const inBatches = (await sumBatches(batches, settings)).result();
  expectSameWeights(inBatches, await evaluateLog(whole, settings));
  expect(inBatches.estimates.dm.value).toEqual(expect.any(Number));
});

describe("a saved policy, in batches", () => {
  let model = {};
  beforeAll(async () => {
    const cql = { members: 2, hidden: 8, steps: 10 };
    ({ model } = await trainOffline(whole, { ...settings, cql, boldness: [0.5] }));
  });

  test("is judged only on the test learners of its own log", async () => {
    const inBatches = await evaluateModelInBatches(batches, model, settings);
    expect(inBatches.diagnostics.learners).toBeLessThan(200);
    expectSameWeights(inBatches, await evaluateModel(whole, model, settings));
  });

  test("is judged on every learner of another log", async () => {
    const other = simulate({ seed: 2, firstLearner: 1000 });
    const inBatches = await evaluateModelInBatches(other.batches, model, settings);
    expect(inBatches.diagnostics.learners).toBe(400);
    expectSameWeights(inBatches, await evaluateModel(other.whole, model, settings));
  });
});

test("with no logged propensities, a policy's own log gives the verdict of its training", async () => {
  const log = { ...whole, propensity: undefined, loggingProbs: undefined };
  const cql = { members: 2, hidden: 8, steps: 10 };
  const { model, report } = await trainOffline(log, { ...settings, cql, boldness: [0.5] });
  const { improvement, reasons } = await evaluateModel(log, model);
  expect(improvement.value).not.toBe(0);
  expect({ improvement, reasons }).toEqual({
    improvement: report.improvement,
    reasons: report.reasons,
  });
});

test("a merge refuses what would silently give another answer", async () => {
  const [first, second] = await Promise.all(
    batches.map(async (batch) => JSON.stringify(await sumBatches([batch]))),
  );
  await expect(mergeSums([first, second, first])).rejects.toThrow("more than one shard");
  await expect(mergeSums([first, second], { gamma: 0.5 })).rejects.toThrow("share their gamma");
  await expect(mergeSums([first, second.slice(0, 500)])).rejects.toThrow("row 2: the line is not");
  await expect(mergeSums([])).rejects.toThrow("nothing to merge");
  await expect(mergeSums([first], { confounding: 2 })).rejects.toThrow("confounding");
});

test("batches need their own propensities, and cannot allow for confounding", async () => {
  await expect(sumBatches([{ ...whole, propensity: undefined }])).rejects.toThrow("own propensity");
  await expect(sumBatches(batches, { confounding: 2 })).rejects.toThrow("confounding");
});
