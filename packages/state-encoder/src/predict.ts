import { sigmoid } from "@lp/core";
import { type EventLog, historyOf } from "@lp/encoding";
import { emptySteps, type StepBlocks, writeStep } from "./blocks.ts";
import { Carry } from "./carry.ts";
import type { KnowledgeModel } from "./knowledge/model.ts";
import { type Chunk, chunkCount, chunkSteps, chunksOf, type Piece } from "./lanes.ts";
import { answerLogits, type Network } from "./network.ts";
import { compileGroups } from "./program.ts";
import { newTraces, takeStep } from "./steps.ts";

/** Takes the probability that was predicted for the answer in a row of the table. */
type Visit = (row: number, probability: number) => void;

/** A log is predicted about this many events at a time, which bounds the memory that it takes. */
const eventsAtOnce = 200_000;
const placesInChunk = 768;
/** Where there are this many short pieces, chunks of their own save more than they cost to compile. */
const short = { length: 3, pieces: 500 };

/** For each row of `log`, the expected outcome given that learner's earlier rows; `NaN` if unassessed. */
export async function predictLog(
  network: Network,
  model: KnowledgeModel,
  log: EventLog,
): Promise<Float32Array> {
  const { architecture, vocabulary } = network;
  const offsets = log.learnerOffsets;
  const predicted = new Float32Array(log.length).fill(Number.NaN);
  for (let first = 0, end = 1; first < offsets.length - 1; first = end++) {
    while (offsets[end + 1] - offsets[first] <= eventsAtOnce) end++;
    const table = emptySteps(vocabulary, [offsets[end] - offsets[first]]);
    const pieces: Piece[] = [];
    for (let learner = first; learner < end; learner++) {
      const start = offsets[learner] - offsets[first];
      const traces = newTraces(model, architecture.window);
      const history = historyOf(log, learner);
      history.forEach((event, at) => {
        writeStep(table, start + at, takeStep(model, vocabulary, traces, event).step);
      });
      pieces.push({ start, length: history.length });
    }
    await predictPieces(network, table, pieces, (row, probability) => {
      predicted[offsets[first] + row] = probability;
    });
  }
  return predicted;
}

/** Predicts every answer in `pieces`, each from the events before it in its piece. */
export async function predictPieces(
  network: Network,
  table: StepBlocks,
  pieces: readonly Piece[],
  visit: Visit,
): Promise<void> {
  const sorted = pieces.filter(({ length }) => length > 0).sort((a, b) => b.length - a.length);
  const shortOnes = sorted.filter(({ length }) => length <= short.length);
  const groups =
    shortOnes.length < short.pieces ? [sorted] : [sorted.slice(0, -shortOnes.length), shortOnes];
  for (const group of groups) {
    if (group.length > 0) await predictTogether(network, table, group, visit);
  }
}

async function predictTogether(
  { architecture, vocabulary, parameters }: Network,
  table: StepBlocks,
  longestFirst: readonly Piece[],
  visit: Visit,
): Promise<void> {
  const steps = chunkSteps(longestFirst, architecture.window);
  // More lanes than this would stand empty while the longest piece is finished.
  const busyLanes = chunkCount(longestFirst, steps) / chunkCount([longestFirst[0]], steps);
  const shape = { lanes: Math.ceil(Math.min(placesInChunk / steps, busyLanes)), steps };
  const carry = new Carry(architecture, shape);
  const program = compileGroups<Chunk["blocks"], "logits">((events, next, earlier) => {
    const weights = parameters.tensors();
    const { states, carried } = carry.read(weights, events, earlier);
    carry.keep(carried);
    return { logits: answerLogits(weights, states, next).full };
  });
  try {
    for (const { blocks, rows } of chunksOf(vocabulary, table, longestFirst.values(), shape)) {
      const { logits } = await program.read(...blocks);
      rows.forEach((row, place) => {
        if (row >= 0 && table.weight.values[row] > 0) visit(row, sigmoid(logits[place]));
      });
    }
  } finally {
    program.dispose();
    carry.dispose();
  }
}
