import {
  type Block,
  type EventBlocks,
  emptyEvents,
  emptyQuestions,
  gatherSteps,
  packSeen,
  type QuestionBlocks,
  type StepBlocks,
} from "./blocks.ts";
import type { Vocabulary } from "./steps.ts";

/** Rows of a table that hold a run of one learner's events, to be read from an empty state. */
export interface Piece {
  start: number;
  length: number;
}

/** The shape of a chunk. */
export interface Lanes {
  lanes: number;
  steps: number;
}

/** Some steps of each lane. Each predicts its `next` event from the one before. */
export interface Chunk {
  blocks: [events: EventBlocks, next: QuestionBlocks, earlier: { seen: Block }];
  /** `[lanes, steps]`: the table's row for each of `next`, or −1. */
  rows: Int32Array;
}

const noPiece: Piece = { start: 0, length: 0 };

/**
 * Deals pieces to lanes, and walks along them a chunk at a time. A lane takes a new piece when its
 * own ends, so that little time is spent on padding however much the lengths differ. Each chunk
 * overwrites the blocks of the one before.
 */
export function* chunksOf(
  vocabulary: Vocabulary,
  table: StepBlocks,
  pieces: Iterator<Piece>,
  { lanes, steps }: Lanes,
): Generator<Chunk> {
  const current = new Array<Piece>(lanes).fill(noPiece);
  const done = new Array<number>(lanes).fill(0);
  const events = emptyEvents(vocabulary, [lanes, steps]);
  const next = emptyQuestions(vocabulary, [lanes, steps]);
  for (;;) {
    const rows = new Int32Array(lanes * steps).fill(-1);
    const previous = rows.slice();
    for (let lane = 0; lane < lanes; lane++) {
      if (done[lane] >= current[lane].length) {
        current[lane] = pieces.next().value ?? noPiece;
        done[lane] = 0;
      }
      const { start, length } = current[lane];
      for (let step = 0, at = done[lane]; step < steps; step++, at++) {
        if (at < length) rows[lane * steps + step] = start + at;
        if (at > 0 && at <= length) previous[lane * steps + step] = start + at - 1;
      }
    }
    if (current.every((piece) => piece === noPiece)) return;
    gatherSteps(events, table, previous);
    gatherSteps(next, table, rows);
    yield { blocks: [events, next, { seen: packSeen(done, steps) }], rows };
    for (let lane = 0; lane < lanes; lane++) done[lane] += steps;
  }
}

/** A chunk's steps: a whole window, unless every piece is shorter. */
export function chunkSteps(pieces: readonly Piece[], window: number): number {
  const longest = pieces.reduce((most, { length }) => Math.max(most, length), 1);
  return Math.min(window, longest);
}

/** How many chunks of one lane the pieces fill. */
export function chunkCount(pieces: readonly Piece[], steps: number): number {
  return pieces.reduce((count, { length }) => count + Math.ceil(length / steps), 0);
}
