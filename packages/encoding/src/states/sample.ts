import { hashText } from "@lp/core";
import type { EventLog } from "../clean.ts";

/** Rows `start` up to `end` of one learner. */
export interface Span {
  learner: number;
  start: number;
  end: number;
}

/**
 * A sample of about `budget` events, as the beginnings of whole histories in a scrambled order. It
 * goes by what learners did, so their names and their order in the file have no effect.
 */
export function sampleSpans(log: EventLog, spans: readonly Span[], budget: number): Span[] {
  const itemHashes = Uint32Array.from(["", ...log.item.values], (id) => hashText(id));
  const hashes = Uint32Array.from(spans, ({ start, end }) => {
    let hash = log.time ? log.time[start] % 2 ** 32 : 0;
    for (let row = start; row < end; row++) {
      hash ^= itemHashes[log.item.codes[row] + 1] + (log.outcome[row] * 1024 || 0);
      hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d);
    }
    return hash ^ (hash >>> 16);
  });
  // No few long histories may fill the sample, if there are others.
  const longest = Math.max(2000, Math.ceil(budget / spans.length));
  const lengthOf = ({ start, end }: Span): number => Math.min(end - start, longest);
  const share = budget / spans.reduce((sum, span) => sum + lengthOf(span), 0);
  const order = new Int32Array(spans.length).map((_, index) => index);
  order.sort((a, b) => hashes[a] - hashes[b]);
  // Evenly through the order, so that learners with the same history are not all in or all out.
  return Array.from(
    order.filter((_, place) => Math.floor(place * share) > Math.floor((place - 1) * share)),
    (index) => ({ ...spans[index], end: spans[index].start + lengthOf(spans[index]) }),
  );
}
