import type { LearningEvent } from "@lp/core";
import {
  addObservation,
  type ObservationWindow,
  observationNames,
  observationWindow,
  type SignalScale,
  signalNames,
} from "@lp/encoding";
import type { Knowledge, KnowledgeModel, Observed } from "./knowledge/model.ts";
import type { Resource } from "./resources.ts";
import { addToTally, gapFeature, newTally, type Tally, tallyFeatures } from "./tally.ts";

/** What the training log said about signals, and which items it showed often enough to memorize. */
export interface Vocabulary {
  scale: SignalScale;
  /** By item number: its scaled signal means. */
  signalMeans: number[][];
  /** By item number: its row among the items with an embedding of their own, or −1. */
  itemRows: number[];
  /** The commonest, up to {@link eventTypeCount}. */
  eventTypes: string[];
  /** The skills known in training, and the most that any one item has. */
  skills: number;
  skillsPerItem: number;
}

/** All that is kept about a learner outside the network. Plain data. */
export interface Traces {
  knowledge: Knowledge;
  tally: Tally;
  observations: ObservationWindow;
}

/** A resource as the network reads it: z of eq. 5. */
export interface ResourceInput {
  resource: Resource;
  itemRow: number;
  features: number[];
}

/** One event as the network reads it. */
export interface Step extends ResourceInput {
  /** What was known before the answer. The first entry is the knowledge model's logit. */
  query: number[];
  /** X, K and F of eq. 10. X starts with 1, K with the surprise and the mastery; F ends with eq. 22's R. */
  behaviour: number[];
  knowledge: number[];
  feedback: number[];
  /** `NaN` where nothing was assessed. */
  outcome: number;
}

export const eventTypeCount = 4;

/** The length of each list of a {@link Step}. */
export const widths = {
  features: 6,
  query: 33,
  behaviour: 4 + eventTypeCount + observationNames.length,
  knowledge: 4,
  feedback: 7,
};

const [timeOnTask, completed, rating] = (["timeOnTask", "completed", "rating"] as const).map(
  (name) => signalNames.indexOf(name),
);
const bounce = observationNames.indexOf("bounce");
const logit = (chance: number): number => Math.log((chance + 1e-6) / (1 - chance + 1e-6));

export function newTraces(model: KnowledgeModel, window: number): Traces {
  return { knowledge: model.recall(), tally: newTally(), observations: observationWindow(window) };
}

export function resourceInput(
  vocabulary: Vocabulary,
  resource: Resource,
  item: number,
): ResourceInput {
  const { mean } = vocabulary.scale;
  const means = vocabulary.signalMeans[item] ?? mean;
  const features = [
    resource.difficulty / 2,
    2 * resource.variance,
    1 / (resource.skills.length || 1),
    10 * (means[timeOnTask] - mean[timeOnTask]),
    5 * (means[completed] - mean[completed]),
    5 * (means[rating] - mean[rating]),
  ];
  return { resource, itemRow: vocabulary.itemRows[item] ?? -1, features };
}

/**
 * Adds an event to a learner's traces. Training and serving both read events through this alone.
 * The factors bring each feature to about unit size; saved models depend on them.
 */
export function takeStep(
  model: KnowledgeModel,
  vocabulary: Vocabulary,
  { knowledge, tally, observations }: Traces,
  event: LearningEvent,
  resource = model.resourceOf(event),
): { step: Step; observed: Observed } {
  const item = model.itemNumber(event.item);
  const { outcome = Number.NaN, time = knowledge.time } = event;
  const { scale } = vocabulary;
  const means = vocabulary.signalMeans[item] ?? scale.mean;
  const repeats = knowledge.exposures.get(item) ?? 0;
  const ability = knowledge.ability - model.dynamics.abilityMean;
  const doubt = Math.sqrt(knowledge.abilityVariance);
  const observed = model.observe(knowledge, event, resource);
  const { success, mastery, gain } = observed;
  const expected = logit(success);
  const surprise = Number.isNaN(outcome) ? 0 : outcome - success;

  const seen = addObservation(observations, scale, event, {
    difficulty: model.level(resource),
    means,
    repeats,
  });
  const pace = seen[timeOnTask] - scale.confidence[timeOnTask] * means[timeOnTask];
  const hints = event.hints !== undefined && event.hints > 0 ? 1 - 1 / (1 + event.hints) : 0;
  const behaviour = [1, gapFeature(tally, time), 10 * pace, hints];
  const kind = event.eventType === undefined ? -1 : vocabulary.eventTypes.indexOf(event.eventType);
  for (let at = 0; at < eventTypeCount; at++) behaviour.push(Number(at === kind));
  for (let at = 0; at < seen.length; at++) behaviour.push(seen[at]);
  const known = [
    expected,
    ability,
    2 * doubt,
    logit(mastery) / 2,
    resource.difficulty / 2,
    2 * resource.variance,
  ];
  const { itemRow, features } = resourceInput(vocabulary, resource, item);
  const step: Step = {
    resource,
    itemRow,
    features,
    query: known.concat(tallyFeatures(tally, resource, time)),
    behaviour,
    knowledge: [2 * surprise, 2 * mastery - 1, expected / 2, ability],
    feedback: feedbackOf(seen, Number.isNaN(outcome) ? success : outcome, surprise, gain),
    outcome,
  };
  addToTally(tally, resource, { outcome, surprise, time, pace });
  return { step, observed };
}

function feedbackOf(seen: Float32Array, outcome: number, surprise: number, gain: number): number[] {
  return [
    seen[completed],
    seen[timeOnTask],
    seen[bounce],
    seen[rating],
    outcome,
    2 * surprise,
    5 * gain,
  ];
}
