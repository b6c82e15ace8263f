import fc from "fast-check";
import type { LoggedEpisode, LoggedStep } from "./logs.ts";
import { discount, normalized, probabilities, values } from "./values.ts";

/** A log with no sampling error, and what its target policy is worth. */
export interface ExhaustiveLog {
  episodes: LoggedEpisode[];
  gamma: number;
  value: number;
}

/** A state in a tree of decisions. The logger takes action `a` `counts[a]` times in four. */
interface Fork {
  counts: number[];
  targetProbs: number[];
  q: number[];
  rewards: number[];
  next: (Fork | null)[];
}

const draws = 4;
const depth = 3;

function fork(steps: number): fc.Arbitrary<Fork> {
  const next = steps > 1 ? fc.option(fork(steps - 1)) : fc.constant(null);
  return fc.record({
    counts: fc.integer({ min: 1, max: draws - 1 }).map((count) => [count, draws - count]),
    targetProbs: probabilities(2),
    q: values(2),
    rewards: values(2),
    next: fc.tuple(next, next),
  });
}

/**
 * Logs that hold every possible episode exactly as often as the logger would produce it. Any
 * consistent estimator must find `value` from one, however wrong its `q` is.
 */
export function exhaustiveLog(): fc.Arbitrary<ExhaustiveLog> {
  return fc.tuple(fork(depth), discount()).map(([root, gamma]) => ({
    episodes: unfold(root, depth).map((steps, index) => ({ learner: `learner-${index}`, steps })),
    gamma,
    value: trueValue(root, gamma),
  }));
}

function unfold(state: Fork | null, steps: number): LoggedStep[][] {
  if (state === null) return Array.from({ length: draws ** steps }, () => []);
  const { counts, targetProbs, q, rewards, next } = state;
  const loggingProbs = normalized(counts);
  return counts.flatMap((count, action) => {
    const step = {
      action,
      reward: rewards[action],
      propensity: loggingProbs[action],
      targetProbs,
      loggingProbs,
      q,
    };
    const endings = unfold(next[action], steps - 1).map((rest) => [step, ...rest]);
    return Array.from({ length: count }, () => endings).flat();
  });
}

function trueValue(state: Fork | null, gamma: number): number {
  const worth = state?.rewards.map(
    (reward, action) => reward + gamma * trueValue(state.next[action], gamma),
  );
  return (
    state?.targetProbs.reduce((sum, chance, action) => sum + chance * (worth?.[action] ?? 0), 0) ??
    0
  );
}
