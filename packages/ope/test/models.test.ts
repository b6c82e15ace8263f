import { Random, statesOf } from "@lp/core";
import {
  crossFitPropensities,
  crossFitQ,
  evaluate,
  fitPropensities,
  linearRegressor,
  PropensityModel,
  prepareQ,
} from "@lp/ope";
import { atSteps } from "@lp/simulator";
import { policyLaws } from "@lp/testing";
import { describe, expect, test } from "vitest";
import { asEpisodes, expectNear, scenario, times } from "./helpers.ts";

const meanGap = (a, b) =>
  a.reduce((sum, value, index) => sum + Math.abs(value - b[index]), 0) / a.length;

describe("propensities", () => {
  const { problem, logOf } = scenario("feedback", 0);
  const [train, fresh] = [logOf(4000), logOf(1000, 2)];
  const model = fitPropensities(train);

  test("a rule with a threshold is found, and is calibrated", () => {
    expect(meanGap(model.predict(statesOf(fresh)), atSteps(problem.logger, fresh))).toBeLessThan(
      0.02,
    );
    expect(model.calibration.error).toBeLessThan(0.04);
    expect(model.calibration.reliability.reduce((sum, { count }) => sum + count, 0)).toBe(
      5 * model.calibration.decisions,
    );
  });

  test("a smooth policy over masked actions is found", () => {
    const random = Random.fromSeed(1);
    const steps = times(5000, () => {
      const state = [random.normal(), random.normal()];
      const mask = [1, 1, random.integer(2)];
      const odds = [1, Math.exp(state[0]), mask[2] * Math.exp(1 - state[1] ** 2)];
      const truth = odds.map((value) => value / (odds[0] + odds[1] + odds[2]));
      return { state, mask, truth, action: random.categorical(truth), reward: 0 };
    });
    const { loggingProbs } = crossFitPropensities(asEpisodes(steps.map((step) => [step])), {
      seed: 0,
    });
    expect(
      meanGap(
        loggingProbs,
        steps.flatMap(({ truth }) => truth),
      ),
    ).toBeLessThan(0.03);
  });

  test("a policy that follows the last of 300 columns is found", () => {
    const random = Random.fromSeed(1);
    const steps = times(4000, () => {
      const state = times(300, () => random.normal());
      const chance = 1 / (1 + Math.exp(-state.slice(-10).reduce((a, b) => a + b)));
      return { state, chance, action: +(random.uniform() < chance), reward: 0 };
    });
    const log = asEpisodes(steps.map((step) => [step]));
    const found = fitPropensities(log).predict({
      rows: 4000,
      state: Float32Array.from(steps.flatMap(({ state }) => state)),
    });
    expect(
      meanGap(
        found,
        steps.flatMap(({ chance }) => [1 - chance, chance]),
      ),
    ).toBeLessThan(0.12);
    const wider = [[{ state: times(2049, () => 0), action: 0, reward: 0 }]];
    expect(() => fitPropensities(asEpisodes(wider))).toThrow(/2048 state columns, not 2049/);
  });

  test("units do not matter, and a saved model predicts the same", () => {
    const rescaled = (log) => ({ ...log, state: log.state.map((value) => 1000 + 16 * value) });
    const shifted = fitPropensities(rescaled(train));
    const expected = shifted.predict(statesOf(rescaled(fresh)));
    expect(meanGap(expected, model.predict(statesOf(fresh)))).toBeLessThan(1e-3);
    expect(
      new PropensityModel(JSON.parse(JSON.stringify(shifted))).predict(statesOf(rescaled(fresh))),
    ).toEqual(expected);
  });

  test("the model keeps the policy laws", async () => {
    for (const law of policyLaws(model, { stateSize: 3, actions: 5 }))
      await law.check({ numRuns: 20 });
  });

  test("cross-fitting cannot memorize a learner's habit", () => {
    const log = asEpisodes(
      times(60, (learner) =>
        times(20, () => ({
          action: (learner * learner) % 7 < 2 ? 0 : 1,
          reward: 0,
          state: [(learner * 37) % 61],
        })),
      ),
    );
    expect(crossFitPropensities(log).calibration.logLoss).toBeGreaterThan(0.4);
  });

  test("one decision is enough not to fail", () => {
    const result = evaluate([
      { learner: "a", steps: [{ action: 1, reward: 1, targetProbs: [0.5, 0.5] }] },
    ]);
    expect(result.verdict).toBe("inconclusive");
  });
});

describe("FQE", () => {
  // Action 1 moves between two states, and state 1 pays 1. The target goes there and stays.
  const random = Random.fromSeed(1);
  const chain = asEpisodes(
    times(200, () => {
      let state = 0;
      return times(6, () => {
        const step = {
          state: [state],
          action: random.integer(2),
          reward: state,
          propensity: 0.5,
          targetProbs: [state, 1 - state],
        };
        state ^= step.action;
        return step;
      });
    }),
  );
  const direct = async (options) => {
    const q = await crossFitQ(chain, options);
    return q[1];
  };

  test.each([1, 3, 6])("finds a two-state chain's value at horizon %i", async (horizon) => {
    expectNear(await direct({ gamma: 0.9, horizon }), (0.9 - 0.9 ** horizon) / 0.1, 1e-6);
  });

  test("its values line up with episodes whose learners come and go", async () => {
    const mixed = chain.map(({ steps }, index) => ({ learner: index % 60, steps }));
    const { estimates } = evaluate(mixed, {
      gamma: 1,
      q: await crossFitQ(mixed, { gamma: 1 }),
      resamples: 0,
    });
    expectNear(estimates.dr.value, 5, 1e-6);
  });

  test("takes any regressor, and reports one that diverges", async () => {
    let fits = 0;
    const regressor = async (data) => {
      const fit = linearRegressor(data);
      return async (target) => ++fits && fit(target);
    };
    expectNear(await direct({ gamma: 1, regressor, folds: 2 }), 5, 1e-6);
    expect(fits).toBe(2 * 6);
    const broken =
      () =>
      () =>
      ({ rows }) =>
        new Float64Array(2 * rows).fill(Number.NaN);
    await expect(direct({ regressor: broken })).rejects.toThrow(/not finite/);
  });

  test("finds a reward that comes only at the last step", async () => {
    const exam = chain.map(({ learner, steps }) => ({
      learner,
      steps: steps.map((step, time) => ({ ...step, reward: time === 5 ? step.reward : 0 })),
    }));
    expectNear((await crossFitQ(exam, { gamma: 1 }))[1], 1, 0.02);
  });

  test.each([
    ["ladder", { dropout: 0.05 }, 0.25],
    ["spacing", { cutOff: 0.5, horizon: 10 }, 0.15],
    ["feedback", {}, 0.09],
  ])("comes near the exact values on %s", async (name, options, tolerance) => {
    const { logOf } = scenario(name, 0.5, options);
    const fresh = logOf(200, 2);
    const model = await (await prepareQ(logOf(4000))).fit();
    expect(meanGap(await model.predict(fresh), fresh.q)).toBeLessThan(tolerance);
  });
});
