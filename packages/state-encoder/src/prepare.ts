import { Random } from "@lp/core";
import { type EventLog, historyOf } from "@lp/encoding";
import { emptySteps, type StepBlocks, writeStep } from "./blocks.ts";
import type { KnowledgeModel } from "./knowledge/model.ts";
import type { Replay } from "./knowledge/replay.ts";
import type { Piece } from "./lanes.ts";
import { newTraces, takeStep, type Vocabulary } from "./steps.ts";

/** What the network learns from, and what shows whether it has. */
export interface Examples {
  table: StepBlocks;
  training: Piece[];
  validation: Piece[];
}

/** The first events of one learner, and the rows of the table that they will take. */
interface Chosen extends Piece {
  learner: number;
  validates: boolean;
}

/** The network trains on at most this many events; the knowledge model has read them all. */
const maxEvents = 400_000;
/** Long histories are cut into runs of this length, so that one learner does not fill a lane. */
const pieceLength = 240;
const validation = { share: 0.1, events: 15_000 };

export function prepareExamples(
  replay: Replay,
  model: KnowledgeModel,
  vocabulary: Vocabulary,
  { window, seed }: { window: number; seed: number },
): Examples {
  const { log } = replay;
  const random = Random.fromSeed(seed, "validation");
  const wanted = Math.min(validation.events, validation.share * log.length);
  const chosen = chooseLearners(log, wanted, random);
  const table = emptySteps(vocabulary, [totalLength(chosen)]);
  const examples: Examples = { table, training: [], validation: [] };
  for (const { learner, start, length, validates } of chosen) {
    const traces = newTraces(model, window);
    const history = historyOf(log, learner);
    for (let at = 0; at < length; at++) {
      const event = history[at];
      const resource = replay.resourceAt(log.learnerOffsets[learner] + at);
      writeStep(table, start + at, takeStep(model, vocabulary, traces, event, resource).step);
    }
    for (let at = 0; at < length; at += pieceLength) {
      const piece = { start: start + at, length: Math.min(pieceLength, length - at) };
      examples[validates ? "validation" : "training"].push(piece);
    }
  }
  random.shuffle(examples.training);
  topUpValidation(examples, wanted / 2);
  return examples;
}

/** Takes learners in random order. Those with answers validate, while they fit in its `room`. */
function chooseLearners(log: EventLog, room: number, random: Random): Chosen[] {
  const offsets = log.learnerOffsets;
  const chosen: Chosen[] = [];
  let [start, trainingRoom] = [0, maxEvents];
  for (const learner of random.shuffle(Array.from(log.learner.values.keys()))) {
    if (trainingRoom === 0) break;
    const outcomes = log.outcome.subarray(offsets[learner], offsets[learner + 1]);
    const validates = outcomes.length <= room && !outcomes.every(Number.isNaN);
    const length = validates ? outcomes.length : Math.min(outcomes.length, trainingRoom);
    if (validates) room -= length;
    else trainingRoom -= length;
    chosen.push({ learner, start, length, validates });
    start += length;
  }
  return chosen;
}

/** Where the histories are too long to spare, pieces of them make validation up to `least` events. */
function topUpValidation({ table, training, validation }: Examples, least: number): void {
  let events = totalLength(validation);
  for (let at = training.length - 1; at >= 0 && training.length > 1 && events < least; at--) {
    const { start, length } = training[at];
    if (!table.weight.values.subarray(start, start + length).includes(1)) continue;
    validation.push(...training.splice(at, 1));
    events += length;
  }
}

function totalLength(pieces: readonly Piece[]): number {
  return pieces.reduce((total, { length }) => total + length, 0);
}
