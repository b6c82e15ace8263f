import type { DecisionLog } from "@lp/core";
import type { Feature } from "./features.ts";

/** One feature, cut into a few bands over a sample of steps. */
export interface Bands {
  /** For each sampled step, how many of the cuts its value exceeds. */
  bandOf: Uint8Array;
  /** For each cut, the words for lying at or below it, and for lying above it. */
  words: [below: string, above: string][];
}

/** A set of the sampled steps, and how a shift in probability averages over it. */
export interface Condition {
  /** The clauses that pick the steps out; none for all steps. */
  clauses: { bands: Bands; cut: number; above: boolean }[];
  shift: number;
  /** Of the sample. */
  share: number;
  score: number;
}

const quantiles = [0.1, 0.3, 0.5, 0.7, 0.9];
const mostClauses = 2;
const smallestShare = 0.02;
/** A longer sentence must say this much more. */
const worthAnotherClause = 1.05;

export function bandsOf(
  { state, stateSize }: DecisionLog,
  sample: Int32Array,
  feature: Feature,
  index: number,
): Bands {
  const values = Float32Array.from(sample, (step) => state[step * stateSize + index]);
  const sorted = values.toSorted();
  const cuts = [
    ...new Set(quantiles.map((share) => sorted[Math.floor(share * sorted.length)])),
  ].filter((cut) => cut < sorted[sorted.length - 1]);
  const words = (bound: "most" | "least", value: number): string =>
    feature.isFlag
      ? `“${feature.label}” is ${bound === "least"}`
      : `${feature.label} is at ${bound} ${Number(feature.unscale(value).toPrecision(3)) + 0}`;
  return {
    bandOf: Uint8Array.from(values, (value) => cuts.findLastIndex((cut) => value > cut) + 1),
    words: cuts.map((cut) => [
      words("most", cut),
      words("least", sorted[sorted.lastIndexOf(cut) + 1]),
    ]),
  };
}

/** The places in the sample, of which there are `size`, at which every clause holds. */
export function placesOf({ clauses }: Pick<Condition, "clauses">, size: number): Int32Array {
  return clauses.reduce(
    (places, { bands, cut, above }) =>
      places.filter((place) => bands.bandOf[place] > cut === above),
    new Int32Array(size).map((_, place) => place),
  );
}

/**
 * Adds clauses greedily, to find where `shifts`, one for each sampled step, are greatest. The score's
 * square root trades how great they are against how often that applies. Half of the `overall` shift
 * is discounted, in favour of what happens in particular states.
 */
export function findCondition(
  features: readonly Bands[],
  shifts: Float64Array,
  overall: number,
): Condition {
  const scoreOf = (shift: number, share: number): number =>
    share < smallestShare ? 0 : (shift - Math.max(0, overall) / 2) * Math.sqrt(share);
  let best: Condition = { clauses: [], shift: overall, share: 1, score: scoreOf(overall, 1) };
  for (let length = 0; length < mostClauses && best.clauses.length === length; length++) {
    const base = best;
    const places = placesOf(base, shifts.length);
    for (const bands of features) {
      if (base.clauses.some((clause) => clause.bands === bands)) continue;
      const { totals, counts } = cumulate(bands, shifts, places);
      const last = bands.words.length;
      for (let cut = 0; cut < last; cut++) {
        for (const above of [false, true]) {
          const count = above ? counts[last] - counts[cut] : counts[cut];
          const shift = (above ? totals[last] - totals[cut] : totals[cut]) / count;
          const share = count / shifts.length;
          const score = scoreOf(shift, share);
          if (score > best.score && score > worthAnotherClause * base.score && count > 0)
            best = { clauses: [...base.clauses, { bands, cut, above }], shift, share, score };
        }
      }
    }
  }
  return best;
}

/** For each band, the sum and the number of the shifts at `places` in it and the bands below. */
function cumulate(
  { bandOf, words }: Bands,
  shifts: Float64Array,
  places: Int32Array,
): Record<"totals" | "counts", Float64Array> {
  const totals = new Float64Array(words.length + 1);
  const counts = new Float64Array(words.length + 1);
  for (let index = 0; index < places.length; index++) {
    totals[bandOf[places[index]]] += shifts[places[index]];
    counts[bandOf[places[index]]]++;
  }
  for (let band = 1; band < totals.length; band++) {
    totals[band] += totals[band - 1];
    counts[band] += counts[band - 1];
  }
  return { totals, counts };
}
