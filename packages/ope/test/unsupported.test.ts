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
