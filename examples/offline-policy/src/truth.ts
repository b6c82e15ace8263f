import type { Policy } from "@lp/core";
import { featureIndex, featureValue } from "@lp/encoding";
import {
  createTutor,
  type EventModel,
  type OfflineModel,
  type OfflinePolicy,
  sessionScorer,
} from "@lp/pipeline";
import {
  type Cohort,
  type Comparison,
  compareWithLogger,
  type Platform,
  type RolloutOptions,
  type Scorer,
  simulateHistories,
} from "@lp/simulator";

export type Truth = Record<"return" | "skillGain", Comparison>;

/**
 * What `policy` is really worth: simulated learners take one session under it and, with the same
 * luck, one under the logging policy. No estimator sees any of this.
 */
export function measureTruth(
  platform: Platform,
  model: OfflineModel,
  policy: Policy,
  cohort: RolloutOptions<never>,
): Promise<Truth> {
  const { gamma, horizon } = model.config;
  const rewards = sessionScorer(eventsOf(model));
  const score: Scorer = (history, events, left) =>
    rewards(history, events, left)
      .slice(0, horizon)
      .reduce((sum, reward, step) => sum + gamma ** step * reward, 0);
  return compareWithLogger(platform, createTutor(eventsOf(model), policy), {
    ...cohort,
    scores: { return: score },
  });
}

/** The true improvement in the sessions of each of the policy's groups. */
export async function measureGroupTruth(
  platform: Platform,
  policy: OfflinePolicy,
  cohort: Cohort,
): Promise<Map<string, Comparison>> {
  const { encoder } = createTutor(eventsOf(policy.model), policy);
  const groupsByLearner = new Map<string, string[]>();
  for (const history of simulateHistories(platform, cohort)) {
    const memory = encoder.recall([]);
    const groups: string[] = [];
    for (const event of history) {
      const { state } = encoder.situation(memory, event);
      if (
        featureValue(
          eventsOf(policy.model).encoder.scaler,
          featureIndex.sessionStart,
          state[featureIndex.sessionStart],
        ) > 0.5
      )
        groups.push(policy.groupOf(state));
      encoder.observe(memory, event);
    }
    groupsByLearner.set(history[0].learner, groups);
  }
  const truths = new Map<string, Comparison>();
  for (const group of new Set([...groupsByLearner.values()].flat())) {
    const from = (learner: string, session: number): boolean =>
      groupsByLearner.get(learner)?.[session] === group;
    truths.set(
      group,
      (await measureTruth(platform, policy.model, policy, { ...cohort, from })).return,
    );
  }
  return truths;
}

function eventsOf({ encoding }: OfflineModel): EventModel {
  if (encoding.kind === "events") return encoding.model;
  throw new Error("Rollouts need a model of an event log.");
}
