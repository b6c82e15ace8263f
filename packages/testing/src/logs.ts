import type { LearningEvent } from "@lp/core";
import fc from "fast-check";
import { identifier, number } from "./values.ts";

/** One decision, in the form that `@lp/ope` takes. */
export interface LoggedStep {
  action: number;
  reward: number;
  propensity: number;
  targetProbs: number[];
  loggingProbs: number[];
  q: number[];
}

export interface LoggedEpisode {
  learner: string;
  steps: LoggedStep[];
}

export interface EpisodeConstraints {
  /** @defaultValue 2 to 4, the same throughout a log */
  actions?: number;
  /** @defaultValue 12 */
  maxEpisodes?: number;
  /** @defaultValue 5 */
  maxSteps?: number;
}

/** `count` probabilities that sum to 1, none of them 0. */
export function probabilities(count: number): fc.Arbitrary<number[]> {
  return fc
    .array(fc.integer({ min: 1, max: 20 }), { minLength: count, maxLength: count })
    .map(normalized);
}

function normalized(weights: readonly number[]): number[] {
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}

function values(count: number): fc.Arbitrary<number[]> {
  return fc.array(number(-10, 10), { minLength: count, maxLength: count });
}

/** Logs of episodes of different lengths, in which learners may have several. */
export function episodes(constraints: EpisodeConstraints = {}): fc.Arbitrary<LoggedEpisode[]> {
  const { actions, maxEpisodes = 12, maxSteps = 5 } = constraints;
  return fc
    .tuple(fc.integer({ min: actions ?? 2, max: actions ?? 4 }), learners(maxEpisodes))
    .chain(([count, names]) => {
      const step = fc
        .record({
          action: fc.nat(count - 1),
          reward: number(-10, 10),
          targetProbs: probabilities(count),
          loggingProbs: probabilities(count),
          q: values(count),
        })
        .map((fields) => ({ ...fields, propensity: fields.loggingProbs[fields.action] }));
      const steps = fc.array(step, { minLength: 1, maxLength: maxSteps });
      const episode = fc.record(
        { learner: fc.constantFrom(...names), steps },
        { noNullPrototype: true },
      );
      return fc.array(episode, { minLength: 1, maxLength: maxEpisodes });
    });
}

function learners(most: number): fc.Arbitrary<string[]> {
  return fc.uniqueArray(identifier(), { minLength: 1, maxLength: most });
}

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

export function discount(): fc.Arbitrary<number> {
  return fc.constantFrom(1, 0.95, 0.5);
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

/** Event logs in time order, with ties, over the given items. */
export function events(items: readonly string[], maxEvents = 30): fc.Arbitrary<LearningEvent[]> {
  return learners(4).chain((names) => {
    const event = fc.record(
      {
        learner: fc.constantFrom(...names),
        item: fc.constantFrom(...items),
        outcome: fc.constantFrom(0, 1, 0.5),
        time: fc.nat(200).map((minutes) => Date.UTC(2025, 0, 1) + 60_000 * minutes),
        timeOnTask: fc.nat(600),
        hints: fc.nat(3),
      },
      { requiredKeys: ["learner", "item", "outcome", "time"], noNullPrototype: true },
    );
    return fc
      .array(event, { minLength: 1, maxLength: maxEvents })
      .map((log) => log.toSorted((a, b) => a.time - b.time));
  });
}
