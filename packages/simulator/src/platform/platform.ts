import {
  type CatalogItem,
  type LearningEvent,
  OptionError,
  type Prerequisite,
  type Random,
  sum,
  type Tutor,
} from "@lp/core";
import { type Curriculum, prerequisitesOf } from "./curriculum.ts";
import { type Format, formats } from "./mind.ts";

/** What the platform itself remembers of a learner, all of it from their events. */
export interface Progression {
  /** The last item's index; −1 at first. */
  item: number;
  /** The last event's outcome, if it had one. */
  outcome: number | undefined;
  /** Right answers in a row on this skill or, below zero, wrong ones. */
  streak: number;
  /** Skills seen, in order. */
  seen: number[];
}

export interface Showing {
  index: number;
  format: Format;
}

/** How the platform chooses today. */
export interface Sequencer {
  actions: readonly string[];
  /** Each action's probability. None is zero. */
  probabilities(progression: Progression): readonly number[];
  /** Turns any action into an item, as nearly as the catalog allows. */
  resolve(progression: Progression, action: number, random: Random): Showing;
}

/** A simulated learning platform. */
export interface Platform {
  catalog: readonly CatalogItem[];
  prerequisites: readonly Prerequisite[];
  /** In the order of a learner's `mastery()`. */
  skills: readonly string[];
  /** The names in the log's `action` column. */
  actions: readonly string[];
  /** The logging policy. */
  logger: Tutor<Progression>;
  /** The size of a log for which none is asked. */
  usual: { learners: number; sessions: number };
  /** The hidden truth, for judging alone. */
  curriculum: Curriculum;
  sequencer: Sequencer;
}

export function createPlatform(
  curriculum: Curriculum,
  sequencer: Sequencer,
  usual: Platform["usual"],
): Platform {
  const observe = (progression: Progression, event: LearningEvent): void =>
    advance(curriculum, progression, curriculum.indexOf(event.item), event.outcome);
  return {
    catalog: curriculum.items.map((item) => item.listing),
    prerequisites: prerequisitesOf(curriculum.skills),
    skills: curriculum.skills.map((skill) => skill.id),
    actions: sequencer.actions,
    logger: {
      recall(history) {
        const progression = newProgression();
        for (const event of history) observe(progression, event);
        return progression;
      },
      observe,
      choose: async (progressions, _times, random) =>
        progressions.map((progression) => ({
          action: sequencer.actions[random.categorical(sequencer.probabilities(progression))],
        })),
    },
    usual,
    curriculum,
    sequencer,
  };
}

export function newProgression(): Progression {
  return { item: -1, outcome: undefined, streak: 0, seen: [] };
}

export function advance(
  { items }: Curriculum,
  progression: Progression,
  item: number,
  outcome: number | undefined,
): void {
  const [skill] = items[item].skills;
  if (progression.item < 0 || items[progression.item].skills[0] !== skill) {
    progression.streak = 0;
    if (!progression.seen.includes(skill)) progression.seen.push(skill);
  }
  if (outcome !== undefined) {
    const { streak } = progression;
    progression.streak = outcome >= 0.5 ? Math.max(0, streak) + 1 : Math.min(0, streak) - 1;
  }
  progression.item = item;
  progression.outcome = outcome;
}

/** Draws one of `candidates`, other than the last item where there is a choice. */
export function drawOther(candidates: readonly number[], last: number, random: Random): number {
  const position = candidates.indexOf(last);
  if (position < 0 || candidates.length === 1) return candidates[random.integer(candidates.length)];
  return candidates[(position + 1 + random.integer(candidates.length - 1)) % candidates.length];
}

/** Normalizes `weights`, and spreads the share `exploration` evenly. */
export function explore(weights: readonly number[], exploration: number): number[] {
  const total = sum(weights);
  return weights.map(
    (weight) => ((1 - exploration) * weight) / total + exploration / weights.length,
  );
}

export function actionIndex({ actions }: Platform, action: string): number {
  return findName("action", actions, action);
}

export function formatNamed(eventType: string): Format {
  return formats[findName("event type", formats, eventType)];
}

function findName(kind: string, names: readonly string[], name: string): number {
  const index = names.indexOf(name);
  if (index >= 0) return index;
  throw new OptionError(
    `The simulated platform has no ${kind} ${JSON.stringify(name)}. Choose from ${names.join(", ")}.`,
  );
}
