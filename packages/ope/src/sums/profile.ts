import { returnsOf, type Steps } from "../log/steps.ts";
import { absentCreditOf, type Unsupported, unsupportedOf } from "./unsupported.ts";

/** What the diagnostics need to know of a whole log, in sums that merge. */
export interface Profile {
  episodes: number;
  steps: number;
  cutOff: number;
  /** Σ γᵗ over the steps within the horizon, and over all steps. */
  discountedSteps: number;
  allDiscountedSteps: number;
  /** Over the actions known to be unsupported in each state. */
  unsupported: Unsupported;
  /** `[actions]`: the `credit` of each action. It is whole only for one that no step took. */
  absentCredit: number[];
  zeroWeights: number;
  /** `[actions]`: Σπ(a|s), and the count, Σρ and Σρ² of the steps that took the action. */
  targetMass: number[];
  taken: number[];
  ratios: number[];
  ratioSquares: number[];
  /** `[bins]`: a histogram of the episodes' weights above zero; see {@link binWeight}. */
  weightBins: number[];
  returns: { mean: number; squares: number; least: number; most: number };
}

const binsPerOctave = 4;
const octaves = 64;

/** The weight in the middle of a bin. The outermost bins hold all beyond 2^±64. */
export function binWeight(bin: number): number {
  return 2 ** (bin / binsPerOctave - octaves);
}

export function profileOf(steps: Steps): Profile {
  const { log, gamma, horizon, ratio } = steps;
  const { episodeOffsets: offsets, action, terminal } = log;
  const [taken, ratios, ratioSquares] = [0, 1, 2].map(() => new Float64Array(log.actions.length));
  const weightBins = new Array<number>(2 * octaves * binsPerOctave + 1).fill(0);
  const lengths = new Map<number, number>();
  let cutOff = 0;
  let zeroWeights = 0;
  for (let episode = 0; episode < terminal.length; episode++) {
    const length = offsets[episode + 1] - offsets[episode];
    const end = offsets[episode] + Math.min(length, horizon);
    let weight = 1;
    let octave = 0;
    for (let row = offsets[episode]; row < end; row++) {
      taken[action[row]]++;
      ratios[action[row]] += ratio[row];
      ratioSquares[action[row]] += ratio[row] * ratio[row];
      weight *= ratio[row];
      if (weight > 1e100 || (weight < 1e-100 && weight > 0)) {
        octave += Math.log2(weight);
        weight = 1;
      }
    }
    const clamped = Math.max(-octaves, Math.min(octaves, octave + Math.log2(weight)));
    if (weight === 0) zeroWeights++;
    else weightBins[Math.round((clamped + octaves) * binsPerOctave)]++;
    lengths.set(length, (lengths.get(length) ?? 0) + 1);
    if (!terminal[episode]) cutOff++;
  }
  const total = (perEpisode: (length: number) => number): number =>
    [...lengths].reduce((sum, [length, count]) => sum + count * perEpisode(length), 0);
  const span = (length: number): number =>
    gamma < 1 ? (1 - gamma ** length) / (1 - gamma) : length;
  return {
    episodes: terminal.length,
    steps: total((length) => Math.min(length, horizon)),
    cutOff,
    discountedSteps: total((length) => span(Math.min(length, horizon))),
    allDiscountedSteps: total(span),
    unsupported: unsupportedOf(steps),
    absentCredit: absentCreditOf(steps, taken),
    zeroWeights,
    targetMass: [...steps.targetMass],
    taken: [...taken],
    ratios: [...ratios],
    ratioSquares: [...ratioSquares],
    weightBins,
    returns: momentsOf(returnsOf(steps)),
  };
}

export function momentsOf(values: Float64Array): Profile["returns"] {
  const moments = { mean: 0, squares: 0, least: values[0], most: values[0] };
  for (const value of values) moments.mean += value / values.length;
  for (const value of values) {
    moments.squares += (value - moments.mean) ** 2;
    moments.least = Math.min(moments.least, value);
    moments.most = Math.max(moments.most, value);
  }
  return moments;
}

export function mergeProfiles(a: Profile, b: Profile): Profile {
  const episodes = a.episodes + b.episodes;
  const shift = b.returns.mean - a.returns.mean;
  const add = (first: number[], second: number[]): number[] => first.map((x, i) => x + second[i]);
  return {
    episodes,
    steps: a.steps + b.steps,
    cutOff: a.cutOff + b.cutOff,
    discountedSteps: a.discountedSteps + b.discountedSteps,
    allDiscountedSteps: a.allDiscountedSteps + b.allDiscountedSteps,
    unsupported: {
      mass: a.unsupported.mass + b.unsupported.mass,
      credit: a.unsupported.credit + b.unsupported.credit,
    },
    absentCredit: add(a.absentCredit, b.absentCredit),
    zeroWeights: a.zeroWeights + b.zeroWeights,
    targetMass: add(a.targetMass, b.targetMass),
    taken: add(a.taken, b.taken),
    ratios: add(a.ratios, b.ratios),
    ratioSquares: add(a.ratioSquares, b.ratioSquares),
    weightBins: add(a.weightBins, b.weightBins),
    // Chan, Golub and LeVeque's update, which a large mean does not spoil.
    returns: {
      mean: a.returns.mean + (shift * b.episodes) / episodes,
      squares:
        a.returns.squares + b.returns.squares + (shift ** 2 * a.episodes * b.episodes) / episodes,
      least: Math.min(a.returns.least, b.returns.least),
      most: Math.max(a.returns.most, b.returns.most),
    },
  };
}
