import { readFileSync } from "node:fs";
import {
  atSteps,
  bestPolicy,
  exactValue,
  mixPolicies,
  simulateDecisions,
  tabularProblem,
} from "@lp/simulator";
import { expect } from "vitest";

export function fixture(name) {
  return JSON.parse(readFileSync(new URL(`fixtures/${name}.json`, import.meta.url), "utf8"));
}

/** Each list of steps as one learner's episode. */
export function asEpisodes(lists) {
  return lists.map((steps, index) => ({
    learner: `learner-${index}`,
    steps: steps.map(({ behaviorProb, ...step }) => ({ propensity: behaviorProb, ...step })),
  }));
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export function expectNear(found, expected, tolerance = 1e-12) {
  expect(found).toBeTypeOf("number");
  expect(Math.abs(found - expected)).toBeLessThanOrEqual(
    tolerance * Math.max(1, Math.abs(expected)),
  );
}

/** Like `toEqual`, but numbers may differ by rounding. */
export function expectAlike(found, expected) {
  const loosen = (_, value) =>
    typeof value === "number" ? expect.closeTo(value, 7 - Math.log10(1 + Math.abs(value))) : value;
  expect(found).toEqual(JSON.parse(JSON.stringify(expected), loosen));
}

export const covers = ({ lower, upper }, truth) => lower <= truth && truth <= upper;

/** A problem, a target that is `share` of the way to the best policy, and logs with exact `q`. */
export function scenario(name, share, options = {}) {
  const problem = tabularProblem(name, options);
  const target = mixPolicies(problem.logger, bestPolicy(problem), share);
  const { value, q } = exactValue(problem, target);
  const logOf = (learners, seed = 1, more = {}) => {
    const log = simulateDecisions(problem, { learners, seed, ...more });
    return { ...log, targetProbs: atSteps(target, log), q: atSteps(q, log) };
  };
  return { problem, target, value, gain: value - exactValue(problem, problem.logger).value, logOf };
}
