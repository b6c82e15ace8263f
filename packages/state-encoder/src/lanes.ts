import {
  type Block,
  type EventBlocks,
  packEvents,
  packQueries,
  packSeen,
  type QueryBlocks,
} from "./batch.ts";
import type { Step, Vocabulary } from "./steps.ts";

/** A run of one learner's events, to be predicted in order from an empty state. */
export type Piece = readonly Step[];

/** `window` steps of each lane. Each predicts its `next` event from the one before. */
export interface Chunk {
  blocks: [events: EventBlocks, next: QueryBlocks, earlier: { seen: Block }];
  next: (Step | undefined)[];
}

/**
 * Deals pieces to lanes, and walks along them a window at a time. A lane takes a new piece when its
 * own ends, so that no time is spent on padding however much the lengths differ.
 */
export function* chunksOf(
  pieces: Iterator<Piece>,
  vocabulary: Vocabulary,
  laneCount: number,
  window: number,
): Generator<Chunk> {
  const lanes = Array.from({ length: laneCount }, () => ({ piece: [] as Piece, at: 0 }));
  const shape = [laneCount, window];
  for (;;) {
    const [events, next]: (Step | undefined)[][] = [[], []];
    for (const lane of lanes) {
      if (lane.at >= lane.piece.length)
        Object.assign(lane, { piece: pieces.next().value ?? [], at: 0 });
      for (let at = lane.at; at < lane.at + window; at++) {
        events.push(at > 0 ? lane.piece[at - 1] : undefined);
        next.push(lane.piece[at]);
      }
    }
    if (lanes.every(({ piece }) => piece.length === 0)) return;
    const seen = packSeen(
      lanes.map(({ at }) => at),
      window,
    );
    yield {
      blocks: [
        packEvents(vocabulary, events, shape),
        packQueries(vocabulary, next, shape),
        { seen },
      ],
      next,
    };
    for (const lane of lanes) lane.at += window;
  }
}

/** How many chunks of one lane the pieces fill. */
export function chunkCount(pieces: readonly Piece[], window: number): number {
  return pieces.reduce((count, { length }) => count + Math.ceil(length / window), 0);
}
