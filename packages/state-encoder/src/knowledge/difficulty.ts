import { mean } from "@lp/core";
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

/**
 * Gaussian evidence on each resource's difficulty: a precision, and the precision-weighted sum of
 * what was seen. A posterior is evidence that includes the prior.
 */
export interface Evidence {
  precision: Float64Array;
  sum: Float64Array;
}

const overallVariance = 9;
const skillVariance = 0.4;
const typeVariance = 0.25;
/** Until answers say otherwise, a catalog's difficulties are trusted this far, per deviation. */
const statedTrust = { mean: 0.5, variance: 0.25 };
const sweeps = 3;

export function posteriorMean({ precision, sum }: Evidence, item: number): number {
  return sum[item] / precision[item];
}

export function posteriorVariance({ precision }: Evidence, item: number): number {
  return 1 / precision[item];
}

/** The difficulty that a resource's skills, type and stated difficulty suggest. */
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
 * @returns The prior, and each item's posterior: its evidence, with what the other items suggest.
 */
export function fitDifficultyPrior(
  table: ResourceTable,
  { precision, sum }: Evidence,
  variance: number,
): { prior: DifficultyPrior; posterior: Evidence } {
  const weight = precision.map((value) => value / (1 + value * variance));
  const residual = sum.map((value, item) => (precision[item] > 0 ? value / precision[item] : 0));
  const stated = statedScale(table.resources);
  const { overall, slope, byType, bySkill } = effectsOf(table, stated);
  const leverage = new Float64Array(weight.length);
  for (let sweep = 0; sweep < sweeps; sweep++) {
    leverage.fill(0);
    for (const effect of [overall, slope, ...byType, ...bySkill]) {
      refit(effect, weight, residual, leverage);
    }
  }

  const prior: DifficultyPrior = {
    mean: overall.value,
    variance,
    bySkill: bySkill.map(({ value }) => value),
    byType: byType.map(({ value }) => value),
    statedMean: stated.mean,
    statedSlope: slope.items.length > 0 ? slope.value / stated.deviation : 0,
  };
  // Two imagined items keep the variance of a tiny catalog sensible.
  let [squares, information] = [2 * 0.5, 2];
  const expected = table.resources.map((resource, item) => {
    const apart = residual[item] / (1 - Math.min(0.9, leverage[item]));
    const trust = weight[item] * variance;
    squares += (trust * apart) ** 2;
    information += trust;
    return expectedDifficulty(prior, resource) - (apart - residual[item]);
  });
  prior.variance = Math.max(0.01, squares / information);
  const posterior = {
    precision: precision.map((value) => value + 1 / prior.variance),
    sum: sum.map((value, item) => value + expected[item] / prior.variance),
  };
  return { prior, posterior };
}

/** Where the catalog's difficulties lie, on the platform's own scale. */
interface Scale {
  mean: number;
  deviation: number;
}

function statedScale(resources: readonly Resource[]): Scale {
  const stated = resources.flatMap((resource) => resource.stated ?? []);
  if (stated.length === 0) return { mean: 0, deviation: 1 };
  const centre = mean(stated);
  const deviation = Math.sqrt(mean(stated.map((value) => (value - centre) ** 2)));
  return { mean: centre, deviation: deviation || 1 };
}

function effectsOf(
  { resources, skills, types }: ResourceTable,
  scale: Scale,
): Record<"overall" | "slope", Effect> & Record<"byType" | "bySkill", Effect[]> {
  const overall = newEffect(overallVariance);
  const slope = newEffect(statedTrust.variance, statedTrust.mean);
  const bySkill = skills.map(() => newEffect(skillVariance));
  const byType = types.map(() => newEffect(typeVariance));
  resources.forEach(({ stated, type, skills: own }, item) => {
    const load = (effect: Effect, loading: number): void => {
      effect.items.push(item);
      effect.loadings.push(loading);
    };
    load(overall, 1);
    if (stated !== undefined) load(slope, (stated - scale.mean) / scale.deviation);
    if (type >= 0) load(byType[type], 1);
    for (const skill of own) load(bySkill[skill], 1 / own.length);
  });
  return { overall, slope, byType, bySkill };
}

/** One coefficient of the regression, with the items that it bears on. */
interface Effect {
  items: number[];
  loadings: number[];
  value: number;
  priorMean: number;
  priorVariance: number;
}

function newEffect(priorVariance: number, priorMean = 0): Effect {
  return { items: [], loadings: [], value: 0, priorMean, priorVariance };
}

/** Moves one effect to its best value given the others, and updates `residual` and `leverage`. */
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
