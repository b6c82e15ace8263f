import { chooseHorizon, evaluate } from "@lp/ope";
import { describe, expect, test } from "vitest";
import { asEpisodes, expectAlike, expectNear, scenario, times } from "./helpers.ts";

const step = (fields = {}) => ({
  action: 0,
  reward: 1,
  propensity: 0.5,
  targetProbs: [0.5, 0.5],
  ...fields,
});
const oneStep = (count, make) => asEpisodes(times(count, (index) => [step(make(index))]));
const importanceEstimators = [
  "ips",
  "snips",
  "dr",
  "wdr",
  "trajectoryIps",
  "trajectorySnips",
  "trajectoryDr",
];
/** Action 1 pays 1 more than action 0, and the logger tosses a coin. */
const coin = (targetProbs, count = 400) =>
  oneStep(count, (index) => ({
    action: index % 2,
    reward: (index % 2) - 2.5 + ((index % 5) - 2) / 4,
    targetProbs,
  }));

describe("faults that other libraries had", () => {
  test("ragged on-policy episodes give the mean return", () => {
    const { estimates } = evaluate(
      asEpisodes([1, 1, 1, 5].map((length) => times(length, () => step()))),
      { gamma: 1 },
    );
    for (const name of importanceEstimators) expectNear(estimates[name].value, 2);
  });

  test.each([
    [200, 0.25],
    [200, 0.001],
    [3000, 0.99],
  ])("%i steps of propensity %f neither overflow nor underflow", (length, propensity) => {
    const log = asEpisodes(
      times(9, (index) => times(length, () => step({ propensity, reward: index }))),
    );
    const result = evaluate(log, { gamma: 1, resamples: 50 });
    for (const name of ["snips", "wdr", "trajectorySnips"]) {
      expectNear(result.estimates[name].value, 4 * length);
      expect(result.estimates[name].lower).toBeGreaterThan(0);
    }
    expectNear(result.diagnostics.ess, 9);
    expect(result.verdict).toBe("inconclusive");
    expect(JSON.parse(JSON.stringify(result))).toEqual(result);
  });

  test("an ended episode's weight outlasts weights far too small to hold", () => {
    const log = asEpisodes([[step({ reward: 0 })], times(1500, () => step({ propensity: 1 }))]);
    const expected = times(60, (time) => 1 / (1 + 2 ** (time + 1))).reduce((a, b) => a + b);
    expectNear(evaluate(log, { gamma: 1, resamples: 0 }).estimates.snips.value, expected);
  });

  test("equal rewards give a self-normalized interval of zero width, and no verdict", () => {
    const result = evaluate(
      oneStep(200, (index) => ({ action: index % 2, reward: 0.3, targetProbs: [0.2, 0.8] })),
    );
    for (const end of Object.values(result.estimates.snips)) expectNear(end, 0.3);
    expect(result.verdict).toBe("inconclusive");
  });

  test("the ratio uses the logged action's probability", () => {
    const { estimates } = evaluate(oneStep(1, () => ({ targetProbs: [0.1, 0.9] })));
    expect(estimates.ips).toEqual({ value: 0.2, lower: null, upper: null });
  });

  test.each([-0.69, 0, 2, Number.NaN, null, "0.5"])(
    "a propensity of %s is refused by row",
    (propensity) => {
      const log = oneStep(5, (index) => (index === 2 ? { propensity } : {}));
      expect(() => evaluate(log)).toThrow(/row 3, column "propensity"/);
    },
  );

  test.each([
    ["every propensity is 1", (index) => ({ action: index % 2, propensity: 1 })],
    ["the target takes no logged action", () => ({ targetProbs: [0, 1] })],
    [
      "the target takes an action that was never logged",
      () => ({ propensity: 0.99, targetProbs: [0.97, 0.03] }),
    ],
    ["the target takes masked actions", (index) => ({ action: index % 2, mask: [1, index % 2] })],
    [
      "the logger's probabilities rule an action out",
      (index) => ({
        action: index % 2,
        loggingProbs: [0.5, 0.5, 0],
        targetProbs: [0.49, 0.49, 0.02],
      }),
    ],
  ])("there is no overlap when %s", (_, make) => {
    const result = evaluate(oneStep(300, (index) => ({ reward: index % 3, ...make(index) })));
    expect(result).toMatchObject({
      verdict: "inconclusive",
      adequate: false,
      moreLearnersNeeded: null,
    });
    expect(result.reasons[0]).toMatch(/^No overlap/);
  });

  test("a rise from −2 to −1.5 is an improvement", () => {
    const result = evaluate(coin([0, 1]));
    expectNear(result.baseline.value, -2);
    expectNear(result.improvement.value, 0.5);
    expect(result.verdict).toBe("deploy");
  });

  test("600,000 one-step episodes are counted exactly", () => {
    const { logOf, gain } = scenario("stamina", 0.5, { horizon: 1 });
    const { diagnostics, improvement } = evaluate(logOf(600_000), {
      resamples: 0,
      confidence: 0.999,
    });
    expect(diagnostics.learners).toBe(600_000);
    expect(improvement.lower).toBeLessThan(gain);
    expect(improvement.upper).toBeGreaterThan(gain);
  });

  test("missing propensities are estimated, and the verdict says so", () => {
    const result = evaluate(scenario("stamina", 0.3).logOf(1000, 1, { propensities: false }));
    expect(result.verdict).toBe("trial");
    expect(result.assumptions.map(({ name }) => name)).toContain("estimated-propensities");
    expect(result.reasons.join()).toMatch(/propensities are estimated/);
  });
});

describe("the verdict", () => {
  test("keeps the logger against a worse policy, and against itself however it was rounded", () => {
    expect(evaluate(coin([0.9, 0.1])).verdict).toBe("keep");
    expect(evaluate(coin([0.5, 0.5])).verdict).toBe("keep");
    expect(evaluate(coin([0.4999, 0.5001])).verdict).toBe("keep");
  });

  test("needs 50 learners, not 50 rows", () => {
    const learners = (count) =>
      coin([0.1, 0.9]).map((episode, index) => ({ ...episode, learner: (index >> 1) % count }));
    expect(evaluate(learners(50)).verdict).toBe("deploy");
    expect(evaluate(learners(49)).reasons[0]).toMatch(/Too few learners/);
  });

  test("notices propensities that do not match the actions", () => {
    const log = oneStep(3000, (index) => ({ action: Number(index % 10 < 7), reward: index % 10 }));
    const result = evaluate(log);
    expect(result.verdict).toBe("inconclusive");
    expect(result.reasons[0]).toMatch(/do not match the logged actions/);
  });

  test("is at most a trial at a short horizon, or on propensities said to be estimated", () => {
    const log = scenario("stamina", 0.3).logOf(4000);
    const names = (options) =>
      evaluate(log, { resamples: 0, ...options }).assumptions.map(({ name }) => name);
    expect(evaluate(log).verdict).toBe("deploy");
    expect(names({ horizon: 4 })).toContain("short-horizon");
    expect(names({ propensities: "estimated" })).toEqual(["estimated-propensities"]);
  });

  test("asks for about as many learners as would settle it", () => {
    const noisy = (count) =>
      oneStep(count, (index) => ({
        action: index % 2,
        reward: 0.2 * (index % 2) + (index % 5),
        targetProbs: [0.2, 0.8],
      }));
    const { verdict, moreLearnersNeeded } = evaluate(noisy(200));
    expect(verdict).toBe("inconclusive");
    expect(evaluate(noisy(200 + moreLearnersNeeded)).verdict).toBe("deploy");
    expect(evaluate(noisy(200 + moreLearnersNeeded / 5)).verdict).toBe("inconclusive");
  });
});

test("results by horizon and by stratum are those of the matching parts", () => {
  const log = { ...scenario("stamina", 0.3).logOf(300), q: undefined };
  const { byHorizon } = evaluate(log);
  expectAlike(byHorizon[1].improvement, evaluate(log, { horizon: 2 }).improvement);
  const episodes = coin([0.2, 0.8]).map((episode, index) => ({
    ...episode,
    stratum: index < 150 ? "__proto__" : "b",
  }));
  const [first, second] = evaluate(episodes).byStratum;
  expect([first.stratum, first.learners, second.learners]).toEqual(["__proto__", 150, 250]);
  expectAlike(first.improvement, evaluate(episodes.slice(0, 150), { resamples: 0 }).improvement);
});

test("a policy may be a function of the state", () => {
  const policy = ([x]) => [1 - x, x];
  const log = oneStep(80, (index) => ({
    action: index % 2,
    reward: index % 3,
    state: [(index % 8) / 8],
    targetProbs: undefined,
  }));
  const explicit = log.map(({ learner, steps: [only] }) => ({
    learner,
    steps: [{ ...only, targetProbs: policy(only.state) }],
  }));
  expect(evaluate(log, { policy })).toEqual(evaluate(explicit));
});

test("probabilities that were rounded for export add no value", () => {
  const log = oneStep(99, (index) => ({
    action: index % 3,
    reward: 1000 + (index % 2),
    propensity: 0.33,
    targetProbs: [0.33, 0.33, 0.33],
    q: [1000, 1000, 1000],
  }));
  expectNear(evaluate(log).improvements.wdr.value, 0, 1e-9);
});

test.each([
  [[], {}, /no decisions/],
  [undefined, {}, /expected episodes/],
  [[{ steps: [step()] }], {}, /episode 1 has no learner/],
  [asEpisodes([[step(), step({ action: 2 })]]), {}, /row 2, column "action"/],
  [asEpisodes([[step({ action: 0.5 })]]), {}, /row 1, column "action"/],
  [asEpisodes([[step({ reward: Infinity })]]), {}, /row 1, column "reward"/],
  [asEpisodes([[step({ targetProbs: [0.9, 0.9] })]]), {}, /column "targetProbs".*sum of 1.8/],
  [asEpisodes([[step({ targetProbs: [1.5, -0.5] })]]), {}, /column "targetProbs".*-0.5/],
  [asEpisodes([[step({ targetProbs: undefined })]]), {}, /column "targetProbs"/],
  [asEpisodes([[step({ q: [1, Number.NaN] })]]), {}, /row 1, column "q"/],
  [asEpisodes([[step()], [step({ q: [1, 2] })]]), {}, /row 2, column "q"/],
  [
    [..."aba"].map((learner, index) => ({
      learner,
      steps: [step({ propensity: index === 2 ? 0 : 1 })],
    })),
    {},
    /row 3/,
  ],
  [coin([0, 1]), { gamma: 1.1 }, /gamma must be/],
  [coin([0, 1]), { confidence: 95 }, /confidence must be/],
  [coin([0, 1]), { propensity: "estimated" }, /no option "propensity".*propensities/],
  [coin([0, 1]), { policy: () => 1 }, /2 probabilities from the policy, got 1/],
  [coin([0, 1]), { policy: async () => [0, 1] }, /from the policy, got a promise/],
  [oneStep(5, () => ({ action: "hint" })), {}, /Number the actions from 0/],
  [oneStep(5, () => ({ reward: "1" })), {}, /Convert it to a number/],
  [oneStep(5, () => ({ state: { level: 1 } })), {}, /"state": expected a list of numbers/],
])("bad input %# is refused with its cause", (log, options, message) => {
  expect(() => evaluate(log, options)).toThrow(message);
});

test("the horizon covers most discounted steps, and a reward that comes only at the end", () => {
  const ragged = asEpisodes(
    times(200, (index) => times(index === 0 ? 90 : 1 + (index % 12), () => step())),
  );
  const horizon = chooseHorizon(ragged);
  expect(horizon).toBeLessThan(13);
  expect(evaluate(ragged, { horizon }).diagnostics.horizonCoverage).toBeGreaterThan(0.9);
  expect(
    chooseHorizon(asEpisodes([times(100, (time) => step({ reward: Number(time === 99) }))])),
  ).toBe(100);
});

test("the learners still needed are counted in terms of the whole log", () => {
  const log = scenario("feedback", 0.1).logOf(30);
  const [part, whole] = [1, 0.1].map((evaluatedShare) => evaluate(log, { evaluatedShare }));
  expect(whole.moreLearnersNeeded / part.moreLearnersNeeded).toBeCloseTo(10, 0);
  expect(whole.reasons.join()).toContain(`${whole.moreLearnersNeeded} more learners`);
});
