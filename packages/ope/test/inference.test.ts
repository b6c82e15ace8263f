import {
  ConfidenceSequence,
  closedFormInterval,
  comparePolicies,
  evaluate,
  magic,
  temperedEstimates,
} from "@lp/ope";
import { atSteps } from "@lp/simulator";
import { describe, expect, test } from "vitest";
import { asEpisodes, covers, expectNear, scenario, times } from "./helpers.ts";

const width = ({ lower, upper }) => upper - lower;
const rootMeanSquare = (errors) =>
  Math.sqrt(errors.reduce((sum, error) => sum + error ** 2, 0) / errors.length);

describe("against exact values", () => {
  const runs = 60;
  const repeat = ({ logOf }, learners, more = {}, change = {}) =>
    times(runs, (seed) =>
      evaluate({ ...logOf(learners, seed, more), ...change }, { resamples: 50, seed }),
    );

  test.each([
    ["one step", scenario("feedback", 0.5), 200, {}, {}],
    [
      "correlated episodes",
      scenario("feedback", 0.5),
      80,
      { episodes: 15, learnerSpread: 0.5 },
      {},
    ],
    [
      "ragged episodes and no q",
      scenario("stamina", 0.3, { dropout: 0.2 }),
      300,
      {},
      { q: undefined },
    ],
  ])("intervals cover with %s", (_, setting, learners, more, change) => {
    const adequate = repeat(setting, learners, more, change).filter((result) => result.adequate);
    expect(adequate.length).toBeGreaterThan(0.85 * runs);
    expect(
      adequate.filter(({ improvement }) => covers(improvement, setting.gain)).length,
    ).toBeGreaterThanOrEqual(0.9 * adequate.length);
  });

  test("a bold policy over ten steps earns a trial, with half the error of DR", () => {
    const setting = scenario("misconception", 0.8);
    const results = repeat(setting, 400);
    const error = (pick) =>
      rootMeanSquare(results.map((result) => pick(result).value - setting.value));
    expect(error(({ estimates, recommended }) => estimates[recommended])).toBeLessThan(
      0.5 * error(({ estimates }) => estimates.dr),
    );
    const trials = results.filter(
      ({ verdict, assumptions }) =>
        verdict === "trial" && assumptions[0].name === "sufficient-state",
    );
    expect(trials.length).toBeGreaterThan(0.85 * runs);
    expect(
      results.filter(({ improvement }) => covers(improvement, setting.gain)).length,
    ).toBeGreaterThanOrEqual(0.9 * runs);
  });

  test("a policy that is no better is seldom rolled out", () => {
    const { problem, logOf } = scenario("stamina", 0, { actionsMatter: false });
    const uniform = problem.logger.map(() => 1 / 4);
    const verdicts = times(runs, (seed) => {
      const log = logOf(200, seed);
      return evaluate({ ...log, targetProbs: atSteps(uniform, log) }, { resamples: 50 }).verdict;
    });
    expect(
      verdicts.filter((verdict) => verdict === "deploy" || verdict === "trial").length,
    ).toBeLessThanOrEqual(0.05 * runs);
  });

  test("with the target equal to the logger and half the episodes cut off, no estimator finds a gain", () => {
    const result = evaluate(scenario("spacing", 0, { cutOff: 0.5 }).logOf(1000));
    expect(result.diagnostics.cutOffShare).toBeCloseTo(0.5, 1);
    for (const { lower } of Object.values(result.improvements)) expect(lower).toBeLessThan(1e-12);
    expect(result.verdict).toBe("keep");
  });

  test.each([
    ["discrete", 0],
    ["continuous", 0.5],
  ])("the interval allows for a climb past the edge of the log, in %s states", (_, noise) => {
    const { logOf, gain } = scenario("ladder", 0.3, { exploration: 0.1 });
    const results = times(20, (seed) => {
      const log = logOf(1000, seed);
      const state = log.state.map((value, at) => value + noise * ((at * at * 0.618034) % 1));
      // A value model that knows nothing of the higher levels.
      return evaluate({ ...log, state, q: log.q.map(() => 0) }, { resamples: 0 });
    }).filter((result) => result.adequate);
    expect(results.length).toBeGreaterThan(10);
    const misses = results.filter(({ improvement }) => !covers(improvement, gain));
    expect(misses.length).toBeLessThan(2);
  });

  test("a state that forgets is noticed, and the interval still holds the truth", () => {
    const { logOf, gain } = scenario("spacing", 0.6);
    const log = logOf(1000);
    const result = evaluate({
      ...log,
      state: log.state.map((value, index) => (index % 3 === 0 ? 0 : value)),
      q: log.q.map(() => 0),
    });
    expect(result.diagnostics.marginal.stateLooksSufficient).toBe(false);
    expect(covers(result.improvements.marginalDr, gain)).toBe(true);
    expect(evaluate(log).diagnostics.marginal.stateLooksSufficient).toBe(true);
  });
});

describe("hidden confounding", () => {
  test.each([
    ["feedback", 0.6, "any"],
    ["misconception", 0.7, "momentary"],
  ])("on %s the bounds hold the truth that the interval misses", (name, share, confounder) => {
    const { logOf, gain } = scenario(name, share);
    const { improvement, sensitivity } = evaluate(
      logOf(8000, 1, { confounding: 3, confounderEffect: 1 }),
      { sensitivity: [1, 3], resamples: 0 },
    );
    expect(sensitivity.confounder).toBe(confounder);
    expect(covers(improvement, gain)).toBe(false);
    expect(sensitivity.bounds[0]).toMatchObject({
      lower: improvement.lower,
      upper: improvement.upper,
    });
    expect(covers(sensitivity.bounds[1], gain)).toBe(true);
  });

  test("a verdict can be made to allow for it", () => {
    const log = scenario("feedback", 0.6).logOf(2000);
    const { verdict, sensitivity } = evaluate(log, { sensitivity: [3] });
    const allowing = (confounding) => evaluate(log, { confounding });
    expect([verdict, allowing(sensitivity.erasedAt).verdict]).toEqual(["deploy", "deploy"]);
    expect(allowing(3)).toMatchObject({
      verdict: "inconclusive",
      improvement: { lower: sensitivity.bounds[0].lower },
      moreLearnersNeeded: null,
    });
  });

  test("the bound is the one found by hand, and reaches zero where it says", () => {
    // The target's action succeeds 80% of the time. At Γ = 2, λ is 0.75 for those and 1.5 for the rest.
    const log = asEpisodes(
      times(20_000, (index) => [
        {
          action: index % 2,
          reward: Number(index % 2 === 1 && index % 5 > 0),
          propensity: 0.5,
          targetProbs: [0, 1],
        },
      ]),
    );
    const at = (strength) => evaluate(log, { sensitivity: [strength], resamples: 0 }).sensitivity;
    const { bounds, erasedAt } = at(2);
    expectNear(bounds[0].lower, 0.6 / (0.6 + 0.3) - 0.4 - 0.01, 0.005);
    expect(at(erasedAt).bounds[0].lower).toBeGreaterThan(0);
    expect(at(erasedAt ** 1.04).bounds[0].lower).toBeLessThan(0);
  });
});

test("tuned weights and MAGIC beat DR when weights are wild and the model is good", () => {
  const { logOf, value } = scenario("misconception", 0.9);
  const logs = times(12, (seed) => logOf(100, seed));
  const error = (estimate) => rootMeanSquare(logs.map((log) => estimate(log).value - value));
  const plain = error((log) => evaluate(log, { resamples: 0, marginal: false }).estimates.dr);
  expect(error((log) => magic(log, { resamples: 0 }).estimate)).toBeLessThan(plain);
  for (const method of ["switch", "shrinkage", "subGaussian"]) {
    expect(
      error((log) => temperedEstimates(log, { method, resamples: 0 }).estimates.dr),
    ).toBeLessThan(plain);
  }
});

test("they lean on the weights when the model is wrong and the log is large", () => {
  const { logOf, value } = scenario("stamina", 0.3, { horizon: 2 });
  const log = { ...logOf(5000), q: new Float64Array(5000 * 2 * 4) };
  expect(magic(log).estimate.value).toBeCloseTo(value, 1);
  expect(temperedEstimates(log, { method: "switch" }).estimates.dr.value).toBeCloseTo(value, 1);
});

describe("guaranteed intervals", () => {
  const { logOf, value, gain } = scenario("feedback", 0.6);

  test.each(["hoeffding", "bernstein"])(
    "%s holds, given bounds that the log respects",
    (method) => {
      const options = { method, estimator: "dr", rewardBounds: [0, 1], maxRatio: 7 };
      const log = logOf(2000, 1, { episodes: 2 });
      expect(covers(closedFormInterval(log, options), value)).toBe(true);
      expect(() => closedFormInterval(log, { ...options, maxRatio: 2 })).toThrow(/a ratio of/);
      expect(() => closedFormInterval(log, { ...options, rewardBounds: undefined })).toThrow(
        /need rewardBounds/,
      );
    },
  );

  test("a confidence sequence holds at every look, and comes to show the gain", () => {
    const sequence = new ConfidenceSequence({ returnBounds: [0, 1] });
    const looks = times(30, (day) =>
      sequence.add(logOf(200, day, { firstLearner: 200 * day })).intervals(),
    );
    expect(looks.every((look) => covers(look.value, value) && covers(look.improvement, gain))).toBe(
      true,
    );
    expect(looks.at(-1).improvement.lower).toBeGreaterThan(0);
  });
});

test("policies are compared in pairs, with wider intervals for being many", () => {
  const shares = [0.5, 0.55, 0];
  const settings = shares.map((share) => scenario("feedback", share));
  const logs = settings.map(({ logOf }) => logOf(3000));
  const { policies, differences, best } = comparePolicies(
    logs[0],
    logs.map(({ targetProbs, q }, index) => ({ name: `${shares[index]}`, targetProbs, q })),
  );
  expect(best).toBe("0.55");
  expect(width(policies[0].evaluation.improvement)).toBeGreaterThan(
    1.15 * width(evaluate(logs[0]).improvement),
  );
  expect(covers(differences[0].difference, settings[0].gain - settings[1].gain)).toBe(true);
  expect(width(differences[0].difference)).toBeLessThan(
    0.2 * width(policies[0].evaluation.improvement),
  );
});

test("what the log cannot show of a policy widens its differences, strata and horizons too", () => {
  // The logger never takes action 2. It is truly worth 0, so `bold` loses, but `q` says 20.
  const log = times(4000, (index) => {
    const reward = (index >> 1) % 2;
    const steps = [{ action: index % 2, reward, propensity: 0.5, loggingProbs: [0.5, 0.5, 0] }];
    return { learner: index, steps, stratum: "all" };
  });
  const q = Float64Array.from({ length: 3 * log.length }, (_, at) => (at % 3 === 2 ? 20 : 0.5));
  const { policies, differences } = comparePolicies(
    log,
    [
      { name: "bold", policy: () => [0.4975, 0.4975, 0.005], q },
      { name: "same", policy: () => [0.5, 0.5, 0], q },
    ],
    { propensities: "estimated" },
  );
  const truth = -0.005 * 0.5;
  const { byStratum, byHorizon, verdict, moreLearnersNeeded } = policies[0].evaluation;
  expect([verdict, moreLearnersNeeded]).toEqual(["inconclusive", null]);
  expect(differences[0].difference.value).toBeGreaterThan(0.09);
  expect(covers(differences[0].difference, truth)).toBe(true);
  expect(covers(byStratum[0].improvement, truth)).toBe(true);
  expect(covers(byHorizon[0].improvement, truth)).toBe(true);
});

describe("long episodes", () => {
  const logOf = (length, rewardAt) =>
    times(60, (learner) => ({
      learner,
      steps: times(length(learner), (time) => ({
        action: (learner + time) % 2,
        reward: rewardAt(time) * (learner % 7),
        propensity: 0.5,
        targetProbs: [0.52, 0.48],
      })),
    }));

  test("steps that the discount has erased change no interval", () => {
    const log = logOf(
      () => 300,
      (time) => 1 + (time % 3),
    );
    const [whole, cut] = [300, 30].map((horizon) => evaluate(log, { gamma: 0.5, horizon }));
    for (const end of ["value", "lower", "upper"]) {
      expect(whole.improvement[end]).toBeCloseTo(cut.improvement[end], 7);
      expect(whole.estimates.ips[end]).toBeCloseTo(cut.estimates.ips[end], 7);
    }
  });

  test("a reward that comes only at the end keeps its uncertainty", () => {
    const { baseline } = evaluate(
      logOf(
        () => 300,
        (time) => (time === 299 ? 2 ** 299 : 0),
      ),
      { gamma: 0.5 },
    );
    expect(baseline.value).toBeCloseTo(2.9);
    expect(width(baseline)).toBeGreaterThan(0.9);
  });

  test("one very long episode leaves the early horizons in view", () => {
    const { byHorizon } = evaluate(
      logOf(
        (learner) => (learner === 0 ? 5000 : 5),
        () => 1,
      ),
    );
    expect(byHorizon.map(({ horizon }) => horizon)).toEqual([
      ...times(50, (time) => time + 1),
      5000,
    ]);
  });
});

test("every estimator refuses a misspelled option", () => {
  const log = scenario("feedback", 0.5).logOf(60);
  for (const run of [
    (options) => magic(log, options),
    (options) => temperedEstimates(log, { method: "clip", ...options }),
    (options) => closedFormInterval(log, { estimator: "ips", method: "t", ...options }),
    (options) => new ConfidenceSequence({ returnBounds: [0, 1], ...options }),
  ]) {
    expect(() => run({ gama: 1 })).toThrow('There is no option "gama"');
  }
});
