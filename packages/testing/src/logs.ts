import type { LearningEvent } from "@lp/core";
import fc from "fast-check";
import { identifier, number, probabilities, values } from "./values.ts";

/** One decision, in the form that `@lp/ope` takes. */
export interface LoggedStep {
  action: number;
  reward: number;
  propensity: number;
  targetProbs: number[];
  loggingProbs: number[];
  q: number[];
}

/** One learner's decisions in one session, in order. */
export interface LoggedEpisode {
  learner: string;
  steps: LoggedStep[];
}

/** Limits on the size of a generated log. */
export interface EpisodeConstraints {
  /** @defaultValue 2 to 4, the same throughout a log */
  actions?: number;
  /** @defaultValue 12 */
  maxEpisodes?: number;
  /** @defaultValue 5 */
  maxSteps?: number;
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
