import { evaluate } from "@lp/ope";
import { expect, test } from "vitest";

test("a little mass on an action that the logger never takes widens the interval", () => {
  // The value model hopes that the unseen action pays 0.9. If it pays 0, the target loses 0.0025.
  const log = Array.from({ length: 500 }, (_, learner) => ({
    learner,
    steps: [
      { action: 0, reward: learner % 2, propensity: 1, targetProbs: [0.995, 0.005], q: [0.5, 0.9] },
    ],
  }));
  const { improvement, verdict } = evaluate(log);
  expect(improvement.lower).toBeLessThan(-0.0025);
  expect(verdict).not.toBe("deploy");
});

test.each([
  ["marked by the logging policy's probabilities", 0.004, { loggingProbs: [0.5, 0.5, 0] }],
  ["that the log never shows", 0.009, {}],
  ["that the target would have taken only once", 0.001, {}],
])("a wild q on an action %s earns nothing", (_, mass, known) => {
  const log = Array.from({ length: 1000 }, (_, learner) => ({
    learner,
    steps: [
      {
        action: learner % 2,
        reward: 10 * (learner % 2) + (learner % 3) / 10,
        propensity: 0.5,
        targetProbs: [0.7, 0.3 - mass, mass],
        q: [0.1, 10.1, 1e4],
        ...known,
      },
    ],
  }));
  // The target takes the action that pays 10 less often, so it loses about 2.
  const { improvement, verdict } = evaluate(log);
  expect(improvement.lower).toBeLessThan(-2);
  expect(verdict).not.toBe("deploy");
});

test.each([
  ["each of two lessons once, in either order", (first) => 1 - first, false],
  ["either lesson at either step", (_, second) => second, true],
])("with estimated propensities, a course that gives %s", (_, secondOf, open) => {
  const log = Array.from({ length: 2000 }, (_, learner) => ({
    learner,
    steps: [learner % 2, secondOf(learner % 2, (learner >> 1) % 2)].map((action) => ({
      state: [0],
      action,
      reward: action * (1 + (learner % 3)),
      targetProbs: [0.2, 0.8],
      q: [0, 2],
    })),
  }));
  const { verdict, diagnostics } = evaluate(log, { resamples: 50 });
  expect(diagnostics.meanWeight).toBeCloseTo(open ? 1 : 0.64, 1);
  expect(diagnostics.checks.find(({ name }) => name === "open-choices").passed).toBe(open);
  expect(verdict).toBe(open ? "trial" : "inconclusive");
});
