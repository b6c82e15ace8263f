import { sigmoid } from "@lp/core";
import { maxTypes } from "../resources.ts";

/** How learners differ, learn and forget. Levels and gains are in logits. */
export interface Dynamics {
  /** Of a new learner. */
  abilityMean: number;
  /** Between new learners, in general ability and in each skill apart from that. */
  abilityVariance: number;
  skillVariance: number;
  /** The variance that each event adds to them. */
  abilityDrift: number;
  skillDrift: number;
  /** How much easier an item is once it has been seen, whatever was learned from it. */
  familiarity: number;
  /** The gain from a new item at the edge of ability, with every prerequisite mastered. */
  rate: number;
  /** The logit of success at which most is learned, and how far from it learning fades. */
  edge: number;
  edgeWidth: number;
  /** Learning is scaled by the weakest prerequisite's mastery to this power. */
  prerequisitePower: number;
  /** Each earlier showing of an item scales what it teaches by this share. */
  repeatShare: number;
  /** The days in which a gain fades to 1/e. */
  memoryDays: number;
  /** For each type of resource, what `rate` is multiplied by. */
  typeFactors: number[];
}

type Scalar = Exclude<keyof Dynamics, "typeFactors">;

/** A Gaussian prior on a coordinate, and the map from that coordinate to the parameter. */
interface Prior {
  name: Scalar | "typeFactors";
  mean: number;
  deviation: number;
  toValue: (coordinate: number) => number;
}

const free = (name: Scalar, mean: number, deviation: number): Prior => ({
  name,
  mean,
  deviation,
  toValue: (value) => value,
});

const positive = (name: Prior["name"], median: number, deviation: number): Prior => ({
  name,
  mean: Math.log(median),
  deviation,
  toValue: Math.exp,
});

/**
 * A short log says little about the shape of learning, so these lean on published effects: most is
 * learned where success is likely but not certain, and after the prerequisites. Whether anything is
 * learned at all is left to the log: the prior on `rate` is centred on zero.
 */
export const priors: readonly Prior[] = [
  free("abilityMean", 0, 1),
  positive("abilityVariance", 0.5, 1),
  positive("skillVariance", 0.4, 1),
  positive("abilityDrift", 0.001, 1.5),
  positive("skillDrift", 0.005, 1.5),
  free("familiarity", 0, 0.7),
  free("rate", 0, 0.5),
  free("edge", 0.5, 0.5),
  positive("edgeWidth", 1.3, 0.3),
  positive("prerequisitePower", 1, 0.5),
  { name: "repeatShare", mean: 0.8, deviation: 0.8, toValue: sigmoid },
  positive("memoryDays", 90, 1.2),
  ...Array.from({ length: maxTypes }, () => positive("typeFactors", 1, 0.3)),
];

export const rateAt = priors.findIndex(({ name }) => name === "rate");

/** The dynamics at a point whose coordinates follow {@link priors}. */
export function dynamicsAt(coordinates: readonly number[]): Dynamics {
  const values = priors.map(({ toValue }, at) => toValue(coordinates[at]));
  const scalars = priors.slice(0, -maxTypes).map(({ name }, at) => [name, values[at]]);
  return { ...Object.fromEntries(scalars), typeFactors: values.slice(-maxTypes) };
}
