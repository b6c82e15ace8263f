import { Random } from "@lp/core";
import { type EventLog, historyOf } from "@lp/encoding";
import { emptySteps, type StepBlocks, writeStep } from "./blocks.ts";
import type { KnowledgeModel } from "./knowledge/model.ts";
import type { Replay } from "./knowledge/replay.ts";
import type { Piece } from "./lanes.ts";
import type { Network } from "./network.ts";
import type { Training } from "./settings.ts";
import { newTraces, takeStep } from "./steps.ts";

/** What the network learns from, and what shows whether it has. */
export interface Examples {
  table: StepBlocks;
  training: Piece[];
  validation: Piece[];
}

/** A piece of the table, whose first event is this `row` of the log. */
interface Excerpt extends Piece {
  row: number;
}

/** The first events of one learner. */
interface Chosen extends Excerpt {
  learner: number;
  validates: boolean;
}

/** The network trains on at most this many events; the knowledge model has read them all. */
const maxEvents = 400_000;
/** Long histories are cut into runs of this length, so that one learner does not fill a lane. */
const pieceLength = 240;
const validationSize = { share: 0.1, events: 15_000 };

/** Reads the events of random learners into a table, and sets some aside for validation. */
export function prepareExamples(
  replay: Replay,
  model: KnowledgeModel,
  { architecture, vocabulary }: Network,
  { maxSteps, transitionSteps, batchSize, seed }: Training,
): Examples {
  const { log } = replay;
  const random = Random.fromSeed(seed, "validation");
  const wanted = Math.min(validationSize.events, validationSize.share * log.length);
  const mostLearners = Math.max(maxSteps, transitionSteps) * batchSize;
  const chosen = chooseLearners(log, wanted, mostLearners, random);
  const validation = chosen.filter(({ validates }) => validates).flatMap(cutUp);
  const training = random.shuffle(chosen.filter(({ validates }) => !validates).flatMap(cutUp));
  topUpValidation(log, training, validation, wanted / 2);
  replay.withhold(validation.map(({ row, length }) => ({ start: row, end: row + length })));

  const table = emptySteps(vocabulary, [totalLength(chosen)]);
  for (const { learner, row, start, length } of chosen) {
    const traces = newTraces(model, architecture.window);
    const history = historyOf(log, learner);
    for (let at = 0; at < length; at++) {
      const resource = replay.resourceAt(row + at);
      writeStep(table, start + at, takeStep(model, vocabulary, traces, history[at], resource).step);
    }
  }
  return { table, training, validation };
}

/**
 * Takes learners in random order. Those with answers validate, while they fit in its `room` of
 * events. Of the others it takes `mostLearners`, as training has no time to read more.
 */
function chooseLearners(
  log: EventLog,
  room: number,
  mostLearners: number,
  random: Random,
): Chosen[] {
  const chosen: Chosen[] = [];
  let [start, trainingRoom, trainingLearners] = [0, maxEvents, 0];
  for (const learner of random.shuffle(Array.from(log.learner.values.keys()))) {
    if (trainingRoom === 0 || trainingLearners === mostLearners) break;
    const row = log.learnerOffsets[learner];
    let length = log.learnerOffsets[learner + 1] - row;
    const validates = length <= room && hasAnswers(log, row, length);
    if (validates) room -= length;
    else {
      length = Math.min(length, trainingRoom);
      trainingRoom -= length;
      trainingLearners++;
    }
    chosen.push({ learner, row, start, length, validates });
    start += length;
  }
  return chosen;
}

function cutUp({ row, start, length }: Excerpt): Excerpt[] {
  const pieces: Excerpt[] = [];
  for (let at = 0; at < length; at += pieceLength) {
    pieces.push({ row: row + at, start: start + at, length: Math.min(pieceLength, length - at) });
  }
  return pieces;
}

/** Where the histories are too long to spare, pieces of them make validation up to `least` events. */
function topUpValidation(
  log: EventLog,
  training: Excerpt[],
  validation: Excerpt[],
  least: number,
): void {
  let events = totalLength(validation);
  for (let at = training.length - 1; at >= 0 && training.length > 1 && events < least; at--) {
    const { row, length } = training[at];
    if (!hasAnswers(log, row, length)) continue;
    validation.push(...training.splice(at, 1));
    events += length;
  }
}

function hasAnswers({ outcome }: EventLog, row: number, length: number): boolean {
  return !outcome.subarray(row, row + length).every(Number.isNaN);
}

function totalLength(pieces: readonly Piece[]): number {
  return pieces.reduce((total, { length }) => total + length, 0);
}
