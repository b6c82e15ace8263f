import type { Steps } from "../log/steps.ts";
import { addInto, range } from "../vectors.ts";
import { bucketCount, countBatch, type LearnerCount, mergeCounts } from "./learners.ts";

/**
 * Sums by bucket of learners and by step, from which every estimator follows. A bucket's row is a
 * run of slots: slot 0 is for whole episodes, and slot t + 1 for step t. With W the product of
 * ratios so far and G the return:
 *
 * | Slot    | 0 | 1             | 2  | 3        | 4    | 5 |
 * | ------- | - | ------------- | -- | -------- | ---- | - |
 * | Episode | W | W(G − Q₀)     | WG | episodes | V₀   | G |
 * | Step    | W | W, if it ends | Wr | Wδ       | WγV′ | r |
 *
 * A slot's weights are stored divided by 2^`exponent`, so that none overflows or underflows.
 */
export interface Table {
  /** `[buckets]`, each as long as its longest episode needs. */
  rows: Float64Array[];
  /** `[slots]` */
  slots: Slot[];
  learners: LearnerCount;
}

/** What is kept for a slot over all learners. Squares and maxima are of scaled weights. */
interface Slot {
  exponent: number;
  count: number;
  squares: number;
  largest: number;
  endedSquares: number;
  endedLargest: number;
  ratios: number;
  ratioSquares: number;
  ratioCubes: number;
  largestRatio: number;
}

export const slotWidth = 6;
export const episodeSum = {
  weight: 0,
  residual: 1,
  reward: 2,
  count: 3,
  value: 4,
  logged: 5,
} as const;
export const stepSum = { weight: 0, ended: 1, reward: 2, residual: 3, next: 4, logged: 5 } as const;

/** Changes a weight, given the product of the ratios so far. */
export type Reweighting = (weight: number) => number;

const noExponent = -(2 ** 30);
const stride = 128;
const high = 2 ** stride;
const low = 2 ** -stride;

export function emptyTable(): Table {
  const rows = new Array<Float64Array>(bucketCount).fill(new Float64Array(0));
  return { rows, slots: [], learners: { appearances: 0, sample: [] } };
}

/** Adds the listed episodes (by default, all). `hashes` is from `hashLearners`. */
export function addEpisodes(
  table: Table,
  steps: Steps,
  hashes: Uint32Array,
  episodes: Int32Array = range(steps.log.episodeLearner.length),
  reweight?: Reweighting,
): void {
  const { episodeOffsets: offsets, episodeLearner } = steps.log;
  for (const episode of episodes) {
    const length = Math.min(offsets[episode + 1] - offsets[episode], steps.horizon);
    const sums = reserve(table, hashes[episodeLearner[episode]] % bucketCount, length + 1);
    addEpisode(table, sums, steps, offsets[episode], length, reweight);
  }
  table.learners = mergeCounts(table.learners, countBatch(steps.log, hashes, episodes));
}

function addEpisode(
  table: Table,
  sums: Float64Array,
  { log: { reward }, gamma, ratio, value, residual }: Steps,
  first: number,
  length: number,
  reweight?: Reweighting,
): void {
  let mantissa = 1;
  let exponent = 0;
  let discount = 1;
  let total = 0;
  for (let time = 1, row = first; time <= length; time++, row++) {
    const rho = ratio[row];
    mantissa *= rho;
    for (; mantissa > high; exponent += stride) mantissa *= low;
    for (; mantissa < low && mantissa > 0; exponent -= stride) mantissa *= high;
    const slot = table.slots[time];
    const weight = scaled(table, time, mantissa, exponent, reweight);
    const at = time * slotWidth;
    sums[at + stepSum.weight] += weight;
    sums[at + stepSum.reward] += weight * reward[row];
    sums[at + stepSum.residual] += weight * residual[row];
    sums[at + stepSum.logged] += reward[row];
    if (time < length) {
      sums[at + stepSum.next] += weight * gamma * value[row + 1];
    } else {
      sums[at + stepSum.ended] += weight;
      slot.endedSquares += weight * weight;
      if (weight > slot.endedLargest) slot.endedLargest = weight;
    }
    slot.count++;
    slot.squares += weight * weight;
    if (weight > slot.largest) slot.largest = weight;
    slot.ratios += rho;
    slot.ratioSquares += rho * rho;
    slot.ratioCubes += rho * rho * rho;
    if (rho > slot.largestRatio) slot.largestRatio = rho;
    total += discount * reward[row];
    discount *= gamma;
  }
  const weight = scaled(table, 0, mantissa, exponent, reweight);
  const firstQ = reward[first] + (length > 1 ? gamma * value[first + 1] : 0) - residual[first];
  sums[episodeSum.weight] += weight;
  sums[episodeSum.residual] += weight * (total - firstQ);
  sums[episodeSum.reward] += weight * total;
  sums[episodeSum.count]++;
  sums[episodeSum.value] += value[first];
  sums[episodeSum.logged] += total;
}

/** The weight `mantissa` × 2^`exponent` in a slot's scale, which is raised if it must be. */
function scaled(
  table: Table,
  index: number,
  mantissa: number,
  exponent: number,
  reweight?: Reweighting,
): number {
  if (reweight) return scaled(table, index, reweight(mantissa && mantissa * 2 ** exponent), 0);
  const slot = table.slots[index];
  if (exponent === slot.exponent || mantissa === 0) return mantissa;
  raiseExponent(table, index, exponent);
  return mantissa * 2 ** (exponent - slot.exponent);
}

/** Restates a slot in a larger scale. A smaller one changes nothing. */
export function raiseExponent(table: Table, index: number, exponent: number): void {
  const slot = table.slots[index];
  if (exponent <= slot.exponent) return;
  const factor = 2 ** (slot.exponent - exponent);
  const hadWeight = slot.exponent !== noExponent;
  slot.exponent = exponent;
  if (!hadWeight) return;
  slot.squares *= factor ** 2;
  slot.endedSquares *= factor ** 2;
  slot.largest *= factor;
  slot.endedLargest *= factor;
  const start = index * slotWidth;
  const end = start + (index === 0 ? episodeSum.count : stepSum.logged);
  for (const row of table.rows) {
    for (let at = start; at < end && at < row.length; at++) row[at] *= factor;
  }
}

function reserve(table: Table, bucket: number, slots: number): Float64Array {
  while (table.slots.length < slots) {
    table.slots.push({
      exponent: noExponent,
      count: 0,
      squares: 0,
      largest: 0,
      endedSquares: 0,
      endedLargest: 0,
      ratios: 0,
      ratioSquares: 0,
      ratioCubes: 0,
      largestRatio: 0,
    });
  }
  if (table.rows[bucket].length < slots * slotWidth) {
    const longer = new Float64Array(slots * slotWidth);
    longer.set(table.rows[bucket]);
    table.rows[bucket] = longer;
  }
  return table.rows[bucket];
}

/** Adds `other` to `table`, and leaves `other` as it was. */
export function mergeTable(table: Table, other: Table): void {
  const source = structuredClone(other);
  source.rows.forEach((row, bucket) => {
    reserve(table, bucket, row.length / slotWidth);
  });
  source.slots.forEach((from, index) => {
    const slot = table.slots[index];
    raiseExponent(table, index, from.exponent);
    raiseExponent(source, index, slot.exponent);
    for (const key of [
      "count",
      "squares",
      "endedSquares",
      "ratios",
      "ratioSquares",
      "ratioCubes",
    ] as const) {
      slot[key] += from[key];
    }
    for (const key of ["largest", "endedLargest", "largestRatio"] as const) {
      slot[key] = Math.max(slot[key], from[key]);
    }
  });
  source.rows.forEach((row, bucket) => {
    addInto(table.rows[bucket], row);
  });
  table.learners = mergeCounts(table.learners, source.learners);
}
