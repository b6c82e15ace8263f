import { type DecisionColumns, type EventColumns, hashText, type TextColumn } from "@lp/core";
import { eventColumns, parts, type SplitOptions, splitLearners } from "@lp/encoding";
import { isDecisions, type LogSource } from "./dataset.ts";

const kept = 1024;
const featuresHashed = 8;

/**
 * A small sketch of the rows that a model was fitted on, by which to recognise them in a log that is
 * offered as evidence, whatever was added, dropped or sorted since. It keeps only the lowest hashes
 * of whole rows, and no identifier.
 */
export function fingerprint(source: LogSource, split?: SplitOptions): Uint32Array {
  const columns = columnsOf(source);
  const { codes, values } = columns.learner;
  const part = splitLearners(values, split);
  const digests = digestRows(columns, 0)
    .filter((_, row) => codes[row] >= 0 && part[codes[row]] !== parts.test)
    .sort();
  return digests.filter((digest, index) => digest !== digests[index - 1]).slice(0, kept);
}

/** Looks for a sketch's rows in a log, which may arrive in batches of whole learners. */
export class OverlapTest {
  private readonly found = new Set<number>();
  private readonly byLuck = new Set<number>();

  constructor(private readonly sketch: Uint32Array) {}

  add(source: LogSource): this {
    const columns = columnsOf(source);
    const [known, highest] = [new Set(this.sketch), this.sketch[this.sketch.length - 1]];
    // Another log may reuse the names, and plain rows then agree by luck. Giving each learner's rows
    // to the next learner shows how often.
    for (const [shift, matches] of [this.found, this.byLuck].entries()) {
      for (const digest of digestRows(columns, shift)) {
        if (digest <= highest && known.has(digest)) matches.add(digest);
      }
    }
    return this;
  }

  /** Whether the log holds rows that went into the sketch, or so many like them that it may. */
  get overlaps(): boolean {
    const [found, byLuck] = [this.found.size, this.byLuck.size];
    return found > byLuck + 3 * Math.sqrt(byLuck) || found > 0.6 * this.sketch.length;
  }
}

/** {@link OverlapTest} on a whole log. */
export function overlaps(sketch: Uint32Array, source: LogSource): boolean {
  return new OverlapTest(sketch).add(source).overlaps;
}

function columnsOf(source: LogSource): EventColumns | DecisionColumns {
  return "learner" in source ? source : eventColumns(source);
}

function digestRows(columns: EventColumns | DecisionColumns, shift: number): Uint32Array {
  const digests = new Uint32Array(columns.length);
  const number = new Float64Array(1);
  const words = new Uint32Array(number.buffer);
  const mix = (row: number, word: number): void => {
    const mixed = Math.imul(digests[row] ^ word, 0x9e3779b1);
    digests[row] = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  };
  const addText = ({ codes, values }: TextColumn, offset = 0): void => {
    const hashes = values.map((_, code) => hashText(values[(code + offset) % values.length]));
    for (let row = 0; row < codes.length; row++) mix(row, hashes[codes[row]] ?? 0);
  };
  const addNumbers = (valueAt: (row: number) => number): void => {
    for (let row = 0; row < digests.length; row++) {
      number[0] = valueAt(row) || 0;
      mix(row, words[0] ^ words[1]);
    }
  };

  addText(columns.learner, shift);
  if (isDecisions(columns)) {
    addText(columns.action);
    // Single precision, so that a file saved again with fewer digits still matches.
    addNumbers((row) => Math.fround(columns.reward[row]));
    for (let feature = 0; feature < Math.min(featuresHashed, columns.stateSize); feature++) {
      addNumbers((row) => Math.fround(columns.state[row * columns.stateSize + feature]));
    }
  } else {
    addText(columns.item);
    addNumbers((row) => columns.outcome[row]);
    addNumbers((row) => columns.time?.[row] ?? 0);
  }
  return digests;
}
