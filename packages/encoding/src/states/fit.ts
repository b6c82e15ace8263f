import { type CatalogItem, checkNumber, sum, withDefaults } from "@lp/core";
import { actionVocabulary } from "../action-names.ts";
import type { EventLog } from "../clean.ts";
import { compareText, usedValues } from "../columns.ts";
import { fitScaler } from "../scaler.ts";
import { parts, type SplitOptions, splitLearners } from "../split.ts";
import { AbilityParameters } from "./ability.ts";
import { actionNames, type EventKind, kinds, levelCount } from "./actions.ts";
import { ChoiceLog } from "./choice.ts";
import type { Optimism } from "./encode.ts";
import { type EventEncoding, lastOrder } from "./encoding.ts";
import { stateFeatures, writeFeatures } from "./features.ts";
import { fitAbility } from "./fit-ability.ts";
import { Difficulties } from "./fit-difficulty.ts";
import { Inventory } from "./inventory.ts";
import { itemAlternatives, skillAlternatives } from "./item-rule.ts";
import { deriveAction } from "./masks.ts";
import { Replay } from "./replay.ts";
import { type Span, sampleSpans } from "./sample.ts";
import { fitEventTypes, fitItems, fitTimes } from "./vocabulary.ts";
import { historyWalker, lastTimeOf } from "./walk.ts";

/** The options of {@link fitEncoding}. */
export interface FitOptions {
  /** Adds items that the log lacks, overrides its skills, and informs the difficulties. */
  catalog?: readonly CatalogItem[];
  /** Only the training learners are read. */
  split?: SplitOptions;
  /** A longer pause ends a session. @defaultValue 25 */
  sessionGapMinutes?: number;
  /** The kind of each `event_type` whose name does not tell. */
  eventTypes?: Readonly<Record<string, EventKind>>;
  onNotice?: (message: string) => void;
}

/** Fits vocabularies, difficulties, the scaler and the item rule on the training learners. */
export function fitEncoding(
  log: EventLog,
  options: FitOptions = {},
): { encoding: EventEncoding; optimism: Optimism } {
  const { sessionGapMinutes, onNotice } = withDefaults<FitOptions & { sessionGapMinutes: number }>(
    { sessionGapMinutes: 25 },
    options,
  );
  checkNumber("sessionGapMinutes", sessionGapMinutes, { above: 0 });
  if (!log.time) {
    onNotice?.(
      "There are no timestamps, so file order is time order, a session is 50 events, and nobody counts as having left.",
    );
  }
  const training = trainingSpans(log, options);
  const catalog = new Map(options.catalog?.map((item) => [item.id, item]));
  const eventTypes = fitEventTypes(log, training, options.eventTypes ?? {}, onNotice);
  const items = fitItems(log, training, eventTypes, catalog);
  const unlisted = items.filter(({ id }) => !catalog.has(id));
  if (catalog.size > 0 && unlisted.length > 0) {
    const example = JSON.stringify(unlisted[0].id);
    onNotice?.(`The catalog lacks ${unlisted.length} of the log's items, such as ${example}.`);
  }
  const skillIds = [...new Set(items.flatMap((item) => item.skills))].sort(compareText);
  const encoding: EventEncoding = {
    sessionGapMinutes: log.time ? sessionGapMinutes : null,
    ...fitActions(log),
    items,
    skills: skillIds.map((id) => ({ id, difficulty: 0, order: lastOrder })),
    eventTypes,
    timeCaps: [],
    difficulty: { mean: 0, catalogSlope: 0, catalogMean: 0, levelWidth: 1 },
    ability: new AbilityParameters(),
    showsLearning: false,
    continuation: 1,
    scaler: { center: [], scale: [] },
    itemRule: { skill: [], item: [] },
  };
  const sample = sampleSpans(log, training, Math.min(2_000_000, 150_000 + 100 * items.length));
  fitTimes(log, sample, encoding);
  const byLevel = fitLearning(log, sample, encoding, catalog);
  fitDecisions(log, sample, encoding);
  const learners = new Uint8Array(log.learner.values.length);
  for (const { learner } of sample) learners[learner] = 1;
  return { encoding, optimism: { learners, byLevel } };
}

function trainingSpans(log: EventLog, { split, onNotice }: FitOptions): Span[] {
  const part = splitLearners(log.learner.values, split);
  const anyTraining = part.includes(parts.train);
  if (!anyTraining)
    onNotice?.("No learner fell in the training part, so all were used to fit the encoding.");
  const spans: Span[] = [];
  for (let learner = 0; learner < part.length; learner++) {
    if (anyTraining && part[learner] !== parts.train) continue;
    spans.push({
      learner,
      start: log.learnerOffsets[learner],
      end: log.learnerOffsets[learner + 1],
    });
  }
  return spans;
}

function fitActions(log: EventLog): Pick<EventEncoding, "actions" | "logged" | "actionSource"> {
  const used = log.action ? usedValues(log.action).values : [];
  const standard = used.every((name) => actionNames.some((known) => known === name));
  const actions = standard ? [...actionNames] : actionVocabulary(log, used);
  const shown = new Set(used.flatMap((name) => [name, String(Number(name))]));
  const actionSource = used.length === 0 ? "derived" : standard ? "logged" : "own";
  return { actions, logged: actions.map((name) => shown.has(name)), actionSource };
}

/** Sets the difficulties, the model of ability, the usual order and the rate of continuing. */
function fitLearning(
  log: EventLog,
  sample: readonly Span[],
  encoding: EventEncoding,
  catalog: ReadonlyMap<string, CatalogItem>,
): number[] {
  const { items, skills } = encoding;
  const inventory = new Inventory(encoding);
  const replay = new Replay();
  const meetings = [items, skills].map((list) => list.map(() => ({ count: 0, sum: 0 })));
  const meet = (tally: { count: number; sum: number } | undefined, position: number): void => {
    if (!tally) return;
    tally.count++;
    tally.sum += Math.log(position);
  };
  let [decisions, departures] = [0, 0];
  const walk = historyWalker(inventory, log, lastTimeOf(log), {
    observe(memory, { item, type }, assessment, decision): void {
      if (decision) decisions++;
      if (type.kind === kinds.other) return;
      if (assessment.exposure === 0) meet(meetings[0][item.index], memory.events);
      for (const { skill, practice } of memory.current) {
        if (practice === 1) meet(meetings[1][skill.index], memory.skills.size);
      }
      replay.add(memory, Math.min(item.index, items.length), assessment);
    },
    close(_, continued): void {
      if (continued === false) departures++;
    },
  });
  for (const { start, end } of sample) walk(start, end);
  encoding.continuation = Math.max(0, 1 - departures / (decisions || 1));

  // Events with no item share one more difficulty, and one more topic, after the real ones.
  const topics = [...inventory.items.map((item) => item.topic.index), skills.length];
  const stated = [...items.map(({ id }) => catalog.get(id)?.difficulty), undefined];
  const difficulties = new Difficulties(replay, topics, stated, skills.length + 1);
  const sharing = inventory.items.filter(({ topic }) => topic.items > 1);
  const sharedSkills = timesShown(sharing) > timesShown(items) / 2;
  Object.assign(encoding, fitAbility(replay, difficulties, sharedSkills));
  encoding.difficulty = difficulties.scale();
  const estimates = [difficulties.values, difficulties.topicEffects];
  for (const [table, list] of [items, skills].entries()) {
    for (const [index, entry] of list.entries()) {
      const meeting = meetings[table][index];
      entry.difficulty = Number(estimates[table][index].toFixed(4)) + 0;
      entry.order =
        meeting.count > 0 ? Number((meeting.sum / meeting.count).toFixed(4)) : lastOrder;
    }
  }
  const levels = [...new Inventory(encoding).items.map((item) => item.level), levelCount];
  return difficulties.residuals(encoding.ability, levels, levelCount + 1);
}

function timesShown(items: readonly { count: number }[]): number {
  return sum(items.map(({ count }) => count));
}

/** Sets the scaler, the item rule and, where actions are derived, which of them the log shows. */
function fitDecisions(log: EventLog, sample: readonly Span[], encoding: EventEncoding): void {
  const inventory = new Inventory(encoding);
  const size = stateFeatures.length;
  const events = sum(sample.map(({ start, end }) => end - start));
  const breadth = encoding.skills.length + encoding.items.length / (encoding.skills.length || 1);
  const stateShare = Math.min(1, 20_000 / events);
  const choiceShare = Math.min(15_000, 1_000_000 / (breadth || 1)) / events;
  const states = new Float64Array(Math.min(events, 25_000) * size);
  const [skillChoices, itemChoices] = [new ChoiceLog(), new ChoiceLog()];
  let [rows, decisions] = [0, 0];
  const walk = historyWalker(inventory, log, 0, {
    decide(memory, event): void {
      const action = deriveAction(memory, event);
      if (encoding.actionSource === "derived") encoding.logged[action] = true;
      // Multiples of the golden ratio spread evenly, and fall in step with no session length.
      const draw = (decisions++ * 0.6180339887498949) % 1;
      if (draw < stateShare && rows * size < states.length) {
        writeFeatures(inventory.encoding, memory, states.subarray(size * rows++));
      }
      if (draw >= choiceShare || encoding.actionSource === "own") return;
      const shelf = inventory.shelf(event.course ?? memory.course);
      const bay = shelf.bays.get(event.item.topic);
      if (!bay) return;
      skillChoices.add(skillAlternatives(inventory.encoding, memory, shelf, action), bay);
      itemChoices.add(itemAlternatives(inventory.encoding, memory, bay, action), event.item);
    },
  });
  for (const { start, end } of sample) walk(start, end);
  encoding.scaler = fitScaler(states.subarray(0, rows * size), size);
  encoding.itemRule = { skill: skillChoices.fit(), item: itemChoices.fit() };
}
