import { Random } from "@lp/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import {
  atSteps,
  bestPolicy,
  decisionColumns,
  exactValue,
  greedyPolicy,
  problemNames,
  simulateDecisions,
  tabularProblem,
  tabulate,
} from "../src/index.ts";
import { confounderShifts } from "../src/tabular/confounder.ts";

const valueOfPolicy = (problem, policy, options?) => exactValue(problem, policy, options).value;
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Each learner's mean discounted return; with `target`, by per-decision importance sampling. */
function learnerReturns(log, gamma, target?) {
  const sums = log.learners.map(() => []);
  log.episodeLearner.forEach((learner, episode) => {
    let [total, factor] = [0, 1];
    for (let row = log.episodeOffsets[episode]; row < log.episodeOffsets[episode + 1]; row++) {
      if (target)
        factor *= target[row * log.actions.length + log.action[row]] / log.propensity[row];
      total += factor * log.reward[row];
      factor *= gamma;
    }
    sums[learner].push(total);
  });
  return sums.map(mean);
}

function errorsFrom(truth, sample) {
  const average = mean(sample);
  const variance = mean(sample.map((value) => (value - average) ** 2));
  return Math.abs(average - truth) / Math.sqrt(variance / sample.length);
}

test("values match ones worked out on paper", async () => {
  // Energy starts at 1, 2, 3 or 4. The best single task pays 0.27, 0.39, 0.54 or 0.96.
  const once = tabularProblem("stamina", { horizon: 1 });
  expect(valueOfPolicy(once, bestPolicy(once))).toBeCloseTo(0.54, 12);
  // Drilling for ever at level 0, 0, 1 or 2 pays 0.15, 0.15, 0.17 or 0.23 a step.
  const ladder = tabularProblem("ladder", { dropout: 0.2 });
  const drill = await tabulate(ladder, {
    probabilities: async ({ rows }) =>
      Float32Array.from({ length: 3 * rows }, (_, at) => Number(at % 3 === 0)),
  });
  expect(valueOfPolicy(ladder, drill)).toBeCloseTo((0.175 * (1 - 0.76 ** 16)) / 0.24, 12);
  expect(valueOfPolicy(ladder, drill, { gamma: 1, horizon: 2 })).toBeCloseTo(0.175 * 1.8, 12);
});

test.each([...problemNames, 1, 2, 3])("%s: logged returns average to the exact value", (name) => {
  const problem = tabularProblem(name, { dropout: 0.03, cutOff: 0.5 });
  const options = { learners: 3000, episodes: 2, learnerSpread: 0.1, confounding: 2 };
  const returns = learnerReturns(simulateDecisions(problem, options), problem.gamma);
  expect(errorsFrom(valueOfPolicy(problem, problem.logger), returns)).toBeLessThan(3.5);
  for (const branches of problem.branches.flat()) {
    expect(mean(branches.map(({ probability }) => probability)) * branches.length).toBeCloseTo(
      1,
      12,
    );
  }
});

test("logged propensities recover another policy's value, unless there is a confounder", () => {
  const problem = tabularProblem("stamina", { horizon: 2, exploration: 1 });
  const best = bestPolicy(problem);
  const [clean, confounded] = [1, 3].map((confounding) => {
    const log = simulateDecisions(problem, { learners: 20_000, confounding });
    return errorsFrom(valueOfPolicy(problem, best), learnerReturns(log, 0.95, atSteps(best, log)));
  });
  expect(clean).toBeLessThan(3.5);
  expect(confounded).toBeGreaterThan(6);
});

test("the confounder moves odds by its strength, and no more", () => {
  fc.assert(
    fc.property(fc.nat(1000), fc.double({ min: 1.1, max: 5, noNaN: true }), (seed, strength) => {
      const problem = tabularProblem(seed, { horizon: 2 });
      const shifts = confounderShifts(problem, strength);
      const logOdds = (chance) => Math.log(chance / (1 - chance));
      const moves = [...problem.logger].flatMap((chance, at) =>
        [1, -1].map((day) => Math.abs(logOdds(chance + day * shifts[at]) - logOdds(chance))),
      );
      expect(Math.max(...moves)).toBeCloseTo(Math.log(strength), 9);
      expect(mean(shifts.subarray(0, problem.actions.length))).toBeCloseTo(0, 12);
    }),
    { numRuns: 20 },
  );
});

test("no policy beats the best one, and all tie where actions do not matter", () => {
  fc.assert(
    fc.property(fc.nat(1000), (seed) => {
      const problem = tabularProblem(seed, { horizon: 4 });
      const random = Random.fromSeed(seed);
      const best = bestPolicy(problem);
      const width = problem.actions.length;
      const changed = best.slice();
      const cell = random.integer(problem.cells.rows);
      changed.fill(0, cell * width, (cell + 1) * width)[cell * width + random.integer(width)] = 1;
      for (const other of [changed, problem.logger, greedyPolicy(problem)]) {
        expect(valueOfPolicy(problem, other)).toBeLessThanOrEqual(
          valueOfPolicy(problem, best) + 1e-9,
        );
      }
      const flat = tabularProblem(seed, { horizon: 4, actionsMatter: false });
      expect(valueOfPolicy(flat, best)).toBeCloseTo(valueOfPolicy(flat, flat.logger), 9);
    }),
    { numRuns: 20 },
  );
});

test.each(["misconception", "prerequisites", "ladder", "spacing"])(
  "%s: greed closes under half the gap",
  (name) => {
    const problem = tabularProblem(name);
    const [logger, greedy, best] = [problem.logger, greedyPolicy(problem), bestPolicy(problem)].map(
      (policy) => valueOfPolicy(problem, policy),
    );
    expect(problem.horizon).toBeGreaterThanOrEqual(10);
    expect((greedy - logger) / (best - logger)).toBeLessThan(0.5);
    const perfect = tabularProblem(name, { quality: 1, exploration: 0 });
    expect(valueOfPolicy(perfect, perfect.logger)).toBeCloseTo(best, 12);
  },
);

test("a dropout is terminal and a cut-off is not", () => {
  const logOf = (options) =>
    simulateDecisions(tabularProblem("ladder", options), { learners: 4000 });
  expect(mean(logOf({ cutOff: 0.5 }).terminal)).toBeCloseTo(0.5, 1);
  const left = logOf({ dropout: 0.5 });
  expect(mean(left.terminal)).toBe(1);
  expect(left.action.length / 4000).toBeCloseTo(2, 1);
});

test("columns number episodes within a learner, and mark only last steps", () => {
  const problem = tabularProblem("stamina", { horizon: 2 });
  const columns = decisionColumns(
    simulateDecisions(problem, { learners: 2, episodes: 2, propensities: false }),
  );
  expect([...columns.learner.codes]).toEqual([0, 0, 0, 0, 1, 1, 1, 1]);
  expect([...columns.episode.codes]).toEqual([0, 0, 1, 1, 0, 0, 1, 1]);
  expect([...columns.step]).toEqual([0, 1, 0, 1, 0, 1, 0, 1]);
  expect([...columns.terminal]).toEqual([0, 1, 0, 1, 0, 1, 0, 1]);
  expect(columns.propensity).toBeUndefined();
});

test("bad options are refused by name", () => {
  const problem = tabularProblem("ladder");
  expect(() => tabularProblem("constructor")).toThrow("Choose from feedback");
  expect(() => tabularProblem("ladder", { exploration: 2 })).toThrow("exploration");
  expect(() => simulateDecisions(problem, { learners: 1e9 })).toThrow("at most");
  expect(() => exactValue(problem, new Float32Array(3))).toThrow("384 probabilities");
});
