import {
  type DecisionLog,
  type EventColumns,
  type LearningEvent,
  ModelError,
  type StepOutcome,
} from "@lp/core";
import {
  cleanEvents,
  type EventEncoding,
  type EventSummary,
  encodeSessions,
  type FitOptions,
  fitEncoding,
  parts,
  type SessionSummary,
  type SplitOptions,
  splitLearners,
} from "@lp/encoding";
import { type LearningRewardOptions, learningReward, type Reward } from "@lp/rewards";

/** How events become states, actions and rewards. Plain JSON, with no learner in it. */
export interface EventModel {
  encoder: EventEncoding;
  reward: {
    weights: Record<string, number>;
    /** The names of the caller's own terms. Code cannot be saved, so they must be given again. */
    ownTerms: string[];
  };
}

/** The options of {@link prepareEvents}. */
export interface EventOptions extends FitOptions {
  reward?: LearningRewardOptions;
  /** Puts the training learners' episodes first, then the validation and the test learners'. */
  byPart?: boolean;
}

/** An event log as episodes, with what was found in it. */
export interface EncodedEvents {
  log: DecisionLog;
  summary: EventSummary & SessionSummary;
}

/** What a saved model needs beside itself. */
export interface ReuseOptions {
  /** The reward terms of the caller's own that the model was trained with. */
  terms?: LearningRewardOptions["terms"];
  onNotice?: (message: string) => void;
}

/** Cleans an event log, fits a model on its training learners, and encodes every session. */
export function prepareEvents(
  columns: EventColumns | readonly LearningEvent[],
  options: EventOptions = {},
): EncodedEvents & { model: EventModel } {
  const reward = learningReward(options.reward);
  const events = cleanEvents(columns);
  const { encoding, optimism } = fitEncoding(events, options);
  const { log, summary } = encodeSessions(events, encoding, {
    reward: reward.total,
    optimism,
    order: options.byPart ? orderByPart(events.learner.values, options.split) : undefined,
    onNotice: options.onNotice,
  });
  const weights = Object.fromEntries(reward.terms.map(({ name, weight }) => [name, weight]));
  const ownTerms = options.reward?.terms?.map(({ name }) => name) ?? [];
  const model = { encoder: encoding, reward: { weights, ownTerms } };
  return { log, model, summary: { ...events.summary, ...summary } };
}

function* orderByPart(learners: readonly string[], split?: SplitOptions): Generator<number> {
  const assigned = splitLearners(learners, split);
  for (const part of Object.values(parts)) {
    for (let learner = 0; learner < assigned.length; learner++) {
      if (assigned[learner] === part) yield learner;
    }
  }
}

/** Encodes an event log as a saved model would. */
export function encodeEvents(
  columns: EventColumns | readonly LearningEvent[],
  model: EventModel,
  { terms, onNotice }: ReuseOptions = {},
): EncodedEvents {
  const reward = rewardOf(model, terms).total;
  const events = cleanEvents(columns);
  const { log, summary } = encodeSessions(events, model.encoder, { reward, onNotice });
  return { log, summary: { ...events.summary, ...summary } };
}

/** The reward that `model` was trained for. */
export function rewardOf(
  model: EventModel,
  terms: ReuseOptions["terms"] = [],
): Reward<StepOutcome> {
  const { weights, ownTerms } = model.reward;
  const missing = ownTerms.filter((name) => !terms.some((term) => term.name === name));
  if (missing.length > 0) {
    throw new ModelError(
      `The model's reward has terms written in code: ${missing.join(", ")}. Pass them again as "terms".`,
    );
  }
  return learningReward({ weights, terms });
}
