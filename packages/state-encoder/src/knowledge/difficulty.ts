import type { Resource, ResourceTable } from "../resources.ts";

/** What an item's difficulty is expected to be before anyone has answered it. */
export interface DifficultyPrior {
  mean: number;
  /** Of an item's difficulty around what is expected of it. */
  variance: number;
  bySkill: number[];
  byType: number[];
  /** The catalog's difficulties: their mean, and the logits that one unit is worth. */
  statedMean: number;
  statedSlope: number;
}

/** For each resource, its answers' precision and their precision-weighted sum of difficulties. */
export interface Evidence {
  precision: Float64Array;
  sum: Float64Array;
}

const skillVariance = 0.4;
const typeVariance = 0.25;
/** Until answers say otherwise, a catalog's difficulties are trusted this far, per deviation. */
const statedTrust = { mean: 0.5, variance: 0.25 };
const sweeps = 3;

export function expectedDifficulty(prior: DifficultyPrior, resource: Resource): number {
  const { skills, type, stated = prior.statedMean } = resource;
  let level =
    prior.mean + (prior.byType[type] ?? 0) + prior.statedSlope * (stated - prior.statedMean);
  for (const skill of skills) level += (prior.bySkill[skill] ?? 0) / skills.length;
  return level;
}

/**
 * Regresses the items' difficulties on their skills, types and stated difficulties by backfitting,
 * and updates the variance that is left by one step of empirical Bayes.
 *
 * @returns The prior, and what it expects of each item from the other items alone.
 */
export function fitDifficultyPrior(
  { resources, skills, types }: ResourceTable,
  { precision, sum }: Evidence,
  variance: number,
): { prior: DifficultyPrior; expected: Float64Array } {
  const weight = precision.map((value) => value / (1 + value * variance));
  const residual = sum.map((value, item) => (precision[item] > 0 ? value / precision[item] : 0));
  const stated = resources.flatMap((resource) => resource.stated ?? []);
  const statedMean = stated.reduce((total, value) => total + value / stated.length, 0);
  const statedDeviation =
    Math.sqrt(
      stated.reduce((total, value) => total + (value - statedMean) ** 2, 0) / stated.length,
    ) || 1;

  const effect = (priorVariance: number, priorMean = 0): Effect => ({
    items: [],
    loadings: [],
    value: 0,
    priorMean,
    priorVariance,
  });
  const [overall, slope] = [effect(9), effect(statedTrust.variance, statedTrust.mean)];
  const bySkill = skills.map(() => effect(skillVariance));
  const byType = types.map(() => effect(typeVariance));
  resources.forEach((resource, item) => {
    const load = (target: Effect, loading: number): void => {
      target.items.push(item);
      target.loadings.push(loading);
    };
    load(overall, 1);
    if (resource.stated !== undefined)
      load(slope, (resource.stated - statedMean) / statedDeviation);
    if (resource.type >= 0) load(byType[resource.type], 1);
    for (const skill of resource.skills) load(bySkill[skill], 1 / resource.skills.length);
  });
  const leverage = new Float64Array(resources.length);
  for (let sweep = 0; sweep < sweeps; sweep++) {
    leverage.fill(0);
    for (const one of [overall, slope, ...byType, ...bySkill])
      refit(one, weight, residual, leverage);
  }

  const prior: DifficultyPrior = {
    mean: overall.value,
    variance,
    bySkill: bySkill.map(({ value }) => value),
    byType: byType.map(({ value }) => value),
    statedMean,
    statedSlope: stated.length > 0 ? slope.value / statedDeviation : 0,
  };
  // Two imagined items keep the variance of a tiny catalog sensible.
  let [squares, information] = [2 * 0.5, 2];
  const expected = Float64Array.from(resources, (resource, item) => {
    const apart = residual[item] / (1 - Math.min(0.9, leverage[item]));
    const trust = weight[item] * variance;
    squares += (trust * apart) ** 2;
    information += trust;
    return expectedDifficulty(prior, resource) - (apart - residual[item]);
  });
  return { prior: { ...prior, variance: Math.max(0.01, squares / information) }, expected };
}

/** One coefficient of the regression, with the items that it bears on. */
interface Effect {
  items: number[];
  loadings: number[];
  value: number;
  priorMean: number;
  priorVariance: number;
}

function refit(
  effect: Effect,
  weight: Float64Array,
  residual: Float64Array,
  leverage: Float64Array,
): void {
  const { items, loadings } = effect;
  let precision = 1 / effect.priorVariance;
  let slope = (effect.priorMean - effect.value) * precision;
  items.forEach((item, at) => {
    precision += weight[item] * loadings[at] ** 2;
    slope += weight[item] * loadings[at] * residual[item];
  });
  const step = slope / precision;
  effect.value += step;
  items.forEach((item, at) => {
    residual[item] -= step * loadings[at];
    leverage[item] += (weight[item] * loadings[at] ** 2) / precision;
  });
}

/** The mean difficulty of each skill's items; for a skill with none, the mean of all. */
export function skillDifficulties(
  { resources, skills }: ResourceTable,
  otherwise: number,
): number[] {
  const means = skills.map(() => otherwise);
  const counts = new Int32Array(skills.length);
  for (const resource of resources) {
    for (const skill of resource.skills) {
      means[skill] += (resource.difficulty - means[skill]) / ++counts[skill];
    }
  }
  return means;
}
