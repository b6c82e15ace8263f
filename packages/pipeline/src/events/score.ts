import type { LearningEvent } from "@lp/core";
import { LiveEncoder } from "@lp/encoding";
import { type EventModel, type ReuseOptions, rewardOf } from "./prepare.ts";

/**
 * Gives the reward of each decision in `session`, for a learner with `history` before it. `left`
 * says that the session really ended there, and was not cut off.
 */
export type SessionScorer = (
  history: readonly LearningEvent[],
  session: readonly LearningEvent[],
  left: boolean,
) => number[];

/** Scores sessions as the model's training log was scored, so that rollouts give true returns. */
export function sessionScorer(model: EventModel, { terms }: ReuseOptions = {}): SessionScorer {
  const encoder = new LiveEncoder(model.encoder);
  const reward = rewardOf(model, terms);
  const timed = model.encoder.sessionGapMinutes !== null;
  return (history, session, left): number[] => {
    const memory = encoder.recall(history);
    const steps = session.flatMap((event) => encoder.observe(memory, event) ?? []);
    const last = steps.at(-1);
    if (last) last.continued = left && timed ? false : undefined;
    return steps.map(reward.total);
  };
}
