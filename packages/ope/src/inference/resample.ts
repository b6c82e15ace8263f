import { Random } from "@lp/core";
import type { Settings } from "../options.ts";
import { addInto } from "../vectors.ts";

/** A statistic of the whole log, and of the logs that resampling makes from it. */
export interface Replicates {
  value: number;
  /** `[clusters]`: with each cluster left out in turn. */
  jackknife: Float64Array;
  /** `[resamples]` */
  bootstrap: Float64Array;
  /** The skewness that its weights are expected to have, whatever this log shows. */
  weightSkew?: number;
}

export type ResampleSettings = Pick<Settings, "resamples" | "seed">;

/**
 * The cluster jackknife and bootstrap. Each of `rows` holds one cluster's sums (a short row ends in
 * zeros), and `statistics` writes `count` numbers computed from their total, so that normalizers
 * are recomputed every time. The same seed and number of rows give the same resamples, which pairs
 * the results of separate calls.
 */
export function resample(
  rows: readonly Float64Array[],
  count: number,
  statistics: (total: Float64Array, out: Float64Array) => void,
  { resamples, seed }: ResampleSettings,
): Replicates[] {
  const whole = totalOf(rows);
  const total = new Float64Array(whole.length);
  const out = new Float64Array(count);
  statistics(whole, out);
  const results = Array.from(out, (value) => ({
    value,
    jackknife: new Float64Array(rows.length),
    bootstrap: new Float64Array(resamples),
  }));

  rows.forEach((row, cluster) => {
    total.set(whole);
    addInto(total, row, -1);
    statistics(total, out);
    for (let index = 0; index < count; index++) results[index].jackknife[cluster] = out[index];
  });

  const random = Random.fromSeed(seed, "bootstrap");
  const groups = resamples > 0 ? groupRows(rows) : [];
  const draws = new Int32Array(groups.length);
  for (let round = 0; round < resamples; round++) {
    draws.fill(0);
    for (let draw = 0; draw < groups.length; draw++) draws[random.integer(groups.length)]++;
    weightedTotal(total, groups, draws);
    statistics(total, out);
    for (let index = 0; index < count; index++) results[index].bootstrap[round] = out[index];
  }
  return results;
}

export function totalOf(rows: readonly Float64Array[]): Float64Array {
  const total = new Float64Array(rows.reduce((most, row) => Math.max(most, row.length), 0));
  for (const row of rows) addInto(total, row);
  return total;
}

/**
 * The bootstrap draws from at most this many groups of clusters. That adds 3% of noise to its
 * spread, which is less than 1,000 resamples leave anyway.
 */
const mostGroups = 512;
const drawn = new Int32Array(mostGroups);

function groupRows(rows: readonly Float64Array[]): Float64Array[] {
  const members: Float64Array[][] = rows.slice(0, mostGroups).map(() => []);
  rows.forEach((row, index) => {
    members[index % mostGroups].push(row);
  });
  return members.map((group) => (group.length === 1 ? group[0] : totalOf(group)));
}

/** Σ `draws[i]` × `rows[i]`, four rows of one length at a time to spare loads and stores. */
function weightedTotal(
  total: Float64Array,
  rows: readonly Float64Array[],
  draws: Int32Array,
): void {
  let count = 0;
  for (let index = 0; index < rows.length; index++) {
    drawn[count] = index;
    count += Math.min(draws[index], 1);
  }
  total.fill(0);
  for (let next = 0; next < count; ) {
    const a = rows[drawn[next]];
    const b = rows[drawn[Math.min(next + 1, count - 1)]];
    const c = rows[drawn[Math.min(next + 2, count - 1)]];
    const d = rows[drawn[Math.min(next + 3, count - 1)]];
    const timesA = draws[drawn[next]];
    if (
      next + 3 >= count ||
      a.length !== b.length ||
      a.length !== c.length ||
      a.length !== d.length
    ) {
      addInto(total, a, timesA);
      next++;
      continue;
    }
    const timesB = draws[drawn[next + 1]];
    const timesC = draws[drawn[next + 2]];
    const timesD = draws[drawn[next + 3]];
    for (let at = 0; at < a.length; at++) {
      total[at] += timesA * a[at] + timesB * b[at] + (timesC * c[at] + timesD * d[at]);
    }
    next += 4;
  }
}

/** `first` + `factor` × `second`, resample by resample. */
export function combine(first: Replicates, second: Replicates, factor: number): Replicates {
  const [jackknife, bootstrap] = [first.jackknife.slice(), first.bootstrap.slice()];
  addInto(jackknife, second.jackknife, factor);
  addInto(bootstrap, second.bootstrap, factor);
  return { ...first, value: first.value + factor * second.value, jackknife, bootstrap };
}
