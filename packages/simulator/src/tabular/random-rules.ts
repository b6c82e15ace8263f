import { Random } from "@lp/core";
import { type Branch, goTo, oneHot, type Rules, withChance } from "./process.ts";

/**
 * A member of a family of processes with 6 to 24 states and 2 to 12 actions. Later states pay more,
 * and the actions that tend to lead there pay less at once. States show as one-hot vectors, two
 * integers or four real numbers, in turn by seed.
 */
export function randomRules(seed: number): Rules {
  const random = Random.fromSeed(seed, "random problem");
  const stateCount = 6 + random.integer(19);
  const actionCount = 2 + random.integer(11);
  const horizon = 10 + random.integer(11);
  const stride = Math.ceil(stateCount / 6);

  function drawBranches(state: number): Branch<number[]>[] {
    const effort = random.uniform();
    const reward = (state / stateCount) ** 2 + 0.3 * (1 - effort) + random.normal(0, 0.08);
    const weights = [0, 1, 2].map(() => 0.1 + random.uniform());
    const total = weights[0] + weights[1] + weights[2];
    return weights.flatMap((weight) => {
      const next = Math.round(state + stride * random.normal(2 * effort - 1, 0.7));
      return withChance(
        weight / total,
        goTo([Math.max(0, Math.min(stateCount - 1, next))], reward),
      );
    });
  }

  const states = Array.from({ length: stateCount }, (_, state) => ({
    branches: Array.from({ length: actionCount }, () => drawBranches(state)),
    habit: random.integer(actionCount),
    views: [
      oneHot(state, stateCount),
      [Math.floor(state / 4), state % 4],
      [random.normal((4 * state) / stateCount, 0.3), random.normal(), random.normal(), state % 2],
    ],
  }));
  return {
    description: `A random process with ${stateCount} states and ${actionCount} actions`,
    horizon,
    actions: Array.from({ length: actionCount }, (_, action) => `action_${action}`),
    starts: Array.from({ length: Math.ceil(stateCount / 3) }, (_, state) => [state]),
    step: ([state], action) => states[state].branches[action],
    features: ([state]) => states[state].views[Math.abs(seed) % 3],
    habit: ([state]) => states[state].habit,
    noise: 0.1 + 0.4 * random.uniform(),
  };
}
