import { Random, type TextColumn } from "@lp/core";
import {
  type EventLog,
  fitSignalScale,
  historyOf,
  itemSignalMeans,
  type SignalName,
} from "@lp/encoding";
import type { KnowledgeModel } from "./knowledge/model.ts";
import type { Replay } from "./knowledge/replay.ts";
import type { Piece } from "./lanes.ts";
import { eventTypeCount, newTraces, takeStep, type Vocabulary } from "./steps.ts";

/** An item has an embedding of its own once it has this many answers, up to a number of items. */
const ownEmbedding = { answers: 50, items: 2000 };
const maxSkillsPerItem = 8;
/** The network trains on at most this many events; the knowledge model has read them all. */
const maxEvents = 400_000;
/** Long histories are cut into runs of this length, so that one learner does not fill a lane. */
const pieceLength = 240;
const validation = { share: 0.1, events: 15_000 };

export function fitVocabulary(
  log: EventLog,
  model: KnowledgeModel,
  confidence?: Partial<Record<SignalName, number>>,
): Vocabulary {
  const { resources } = model;
  const scale = fitSignalScale(log, confidence);
  const signalMeans = resources.map(() => scale.mean);
  itemSignalMeans(log, scale).forEach((means, code) => {
    const item = model.itemNumber(log.item.values[code]);
    if (item >= 0) signalMeans[item] = means;
  });
  const itemRows = resources.map(() => -1);
  [...resources.keys()]
    .filter((item) => resources[item].answers >= ownEmbedding.answers)
    .sort((a, b) => resources[b].answers - resources[a].answers)
    .slice(0, ownEmbedding.items)
    .forEach((item, row) => {
      itemRows[item] = row;
    });
  const most = resources.reduce((count, { skills }) => Math.max(count, skills.length), 1);
  return {
    scale,
    signalMeans,
    itemRows,
    eventTypes: commonest(log.eventType).slice(0, eventTypeCount),
    skills: model.skills.length,
    skillsPerItem: Math.min(maxSkillsPerItem, most),
  };
}

function commonest(
  { codes, values }: TextColumn = { codes: new Int32Array(), values: [] },
): string[] {
  const counts = new Int32Array(values.length);
  for (const code of codes) if (code >= 0) counts[code]++;
  return [...values.keys()].sort((a, b) => counts[b] - counts[a]).map((code) => values[code]);
}

/** Reads learners in random order. Those who fit within the validation share are set aside. */
export function preparePieces(
  { log, difficulty, variance }: Replay,
  model: KnowledgeModel,
  vocabulary: Vocabulary,
  { window, seed }: { window: number; seed: number },
): { training: Piece[]; validation: Piece[] } {
  const pieces = { training: [] as Piece[], validation: [] as Piece[] };
  const wanted = Math.min(validation.events, validation.share * log.length);
  let room = wanted;
  let taken = 0;
  const random = Random.fromSeed(seed, "validation");
  for (const learner of random.shuffle([...log.learner.values.keys()])) {
    if (taken >= maxEvents) break;
    const traces = newTraces(model, window);
    const first = log.learnerOffsets[learner];
    const steps = historyOf(log, learner)
      .slice(0, maxEvents)
      .map((event, at) => {
        const resource = model.resourceOf(event);
        const heldOut = {
          ...resource,
          difficulty: difficulty[first + at],
          variance: variance[first + at],
        };
        return takeStep(model, vocabulary, traces, event, event.item === "" ? resource : heldOut)
          .step;
      });
    const validates = steps.length <= room && hasAnswer(steps);
    if (validates) room -= steps.length;
    else taken += steps.length;
    for (let at = 0; at < steps.length; at += pieceLength) {
      pieces[validates ? "validation" : "training"].push(steps.slice(at, at + pieceLength));
    }
  }
  // Where every history is too long to spare, parts of them stand in.
  random.shuffle(pieces.training);
  while (room > wanted / 2 && pieces.training.length > 1 && hasAnswer(pieces.training[0])) {
    room -= pieces.training[0].length;
    pieces.validation.push(...pieces.training.splice(0, 1));
  }
  return pieces;
}

function hasAnswer(piece: Piece): boolean {
  return piece.some(({ outcome }) => !Number.isNaN(outcome));
}
