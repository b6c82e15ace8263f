import { argmax, type DecisionLog, type Policy, selectEpisodes } from "@lp/core";
import { type ClonedPolicy, type CloningOptions, cloneBehavior } from "@lp/cql";
import { featureIndex } from "@lp/encoding";
import type { OfflineConfig } from "./config.ts";
import type { Feature } from "./features.ts";

/** Always takes the open action that `policy` likes best. */
export function greedy(policy: Policy): Policy {
  return {
    async probabilities(batch) {
      const soft = await policy.probabilities(batch);
      const actionCount = soft.length / batch.rows;
      const hard = new Float32Array(soft.length);
      for (let start = 0; start < soft.length; start += actionCount) {
        const best = start + argmax(soft, start, actionCount);
        if (soft[best] > 0) hard[best] = 1;
      }
      return hard;
    },
  };
}

export const derivedHeuristic = {
  afterError: "same_skill_easier",
  afterSuccess: "same_skill_harder",
  afterStreak: "new_skill_same",
};
const streak = 3;

/**
 * Table 5's static progression over the states of an event log: easier after an error, harder after
 * a success, and on to a new skill after three in a row. Where its action is not open, it takes the
 * logging policy's favourite.
 */
export function heuristicSequencing(
  rule: NonNullable<OfflineConfig["heuristic"]>,
  actions: readonly string[],
  features: readonly Feature[],
  behavior: Policy,
): Policy {
  return greedy({
    async probabilities(batch) {
      const scores = await behavior.probabilities(batch);
      for (let row = 0; row < batch.rows; row++) {
        const count = (feature: number): number =>
          Math.round(features[feature].unscale(batch.state[row * features.length + feature]));
        const rights = count(featureIndex.rightStreak);
        const onward = rights > 0 && rights % streak === 0 ? rule.afterStreak : rule.afterSuccess;
        const cell =
          row * actions.length +
          actions.indexOf(count(featureIndex.wrongStreak) > 0 ? rule.afterError : onward);
        if (scores[cell] > 0) scores[cell] += 1;
      }
      return scores;
    },
  });
}

/** Table 5's supervised baseline: it imitates the logged choices that earned at least the median. */
export function cloneSuccesses(log: DecisionLog, options: CloningOptions): Promise<ClonedPolicy> {
  const { reward, episodeLearner, episodeOffsets } = log;
  const median = reward.toSorted()[reward.length >> 1];
  const stepLearner = new Int32Array(reward.length);
  episodeLearner.forEach((learner, episode) => {
    stepLearner.fill(learner, episodeOffsets[episode], episodeOffsets[episode + 1]);
  });
  const steps: DecisionLog = {
    ...log,
    propensity: undefined,
    episodeLearner: stepLearner,
    episodeOffsets: new Int32Array(reward.length + 1).map((_, step) => step),
    terminal: new Uint8Array(reward.length).fill(1),
  };
  // Where most rewards share the lowest value, reaching the median is no success.
  const lowest = reward.reduce((least, value) => Math.min(least, value));
  const strict = median === lowest && reward.some((value) => value > lowest);
  return cloneBehavior(
    selectEpisodes(steps, (step) => (strict ? reward[step] > median : reward[step] >= median)),
    options,
  );
}
