import { sigmoid } from "@lp/core";
import type { Resource } from "../resources.ts";
import type { Dynamics } from "./dynamics.ts";

/** A Gaussian belief about how far one skill lies above the learner's general ability. */
interface SkillBelief {
  mean: number;
  variance: number;
  /** The part of `mean` that practice added, which is the part that fades. */
  learned: number;
  /** When the skill was last practised, in milliseconds; `NaN` in a log without times. */
  time: number;
  answers: number;
}

/** What is believed about one learner, in logits. Plain data. */
export interface Belief {
  ability: number;
  abilityVariance: number;
  /** By skill number; only the skills that were practised. */
  skills: Map<number, SkillBelief>;
}

/** The course as the filter needs it. */
export interface Filter {
  dynamics: Dynamics;
  prerequisites: readonly (readonly number[])[];
  /** For each skill, the mean difficulty of its items. */
  skillDifficulty: ArrayLike<number>;
}

/** An item, as far as it bears on an answer. */
export type Task = Pick<Resource, "skills" | "type" | "difficulty" | "variance">;

/** What is expected of one learner on one item. */
export interface Outlook {
  /** The logit of success, allowing for what is unknown. */
  logit: number;
  /** The factor by which that allowance shrank the logit. */
  shrink: number;
  /** What practising the item adds to each of its skills, in logits. */
  gain: number;
}

/** What an item is expected to do for a learner. */
export interface Forecast {
  /** The expected outcome, from 0 to 1. */
  success: number;
  /** The mean mastery of the item's skills, before it. */
  mastery: number;
  /** Eq. 16 without the luck of one answer: what practice adds to that mean. */
  learned: number;
}

const day = 86_400_000;

export function newBelief({ abilityMean, abilityVariance }: Dynamics): Belief {
  return { ability: abilityMean, abilityVariance, skills: new Map() };
}

/** The mean of σ(x) for Gaussian x is close to σ(mean × this). MacKay (1992). */
function shrinkage(variance: number): number {
  return 1 / Math.sqrt(1 + (Math.PI / 8) * variance);
}

function forgotten(dynamics: Dynamics, skill: SkillBelief, time: number): number {
  const days = (time - skill.time) / day;
  return days > 0 ? skill.learned * (1 - Math.exp(-days / dynamics.memoryDays)) : 0;
}

/** How far the learner stands above a typical item of `skill`, in logits. */
function lead(
  { dynamics, skillDifficulty }: Filter,
  belief: Belief,
  skill: number,
  known: SkillBelief | undefined,
  time: number,
): number {
  const level = known ? known.mean - forgotten(dynamics, known, time) : 0;
  return belief.ability + level - skillDifficulty[skill];
}

function skillShrinkage({ dynamics }: Filter, belief: Belief, known?: SkillBelief): number {
  return shrinkage(belief.abilityVariance + (known?.variance ?? dynamics.skillVariance));
}

/** The logit of a right answer to a typical new item of `skill`. */
export function masteryLogit(filter: Filter, belief: Belief, skill: number, time: number): number {
  const known = belief.skills.get(skill);
  return lead(filter, belief, skill, known, time) * skillShrinkage(filter, belief, known);
}

/** An {@link Outlook} on an item with these `skills`, as probabilities. */
export function forecastOf(
  filter: Filter,
  belief: Belief,
  skills: readonly number[],
  { logit, gain }: Outlook,
  time: number,
): Forecast {
  let before = 0;
  let after = 0;
  for (const skill of skills) {
    const known = belief.skills.get(skill);
    const ahead = lead(filter, belief, skill, known, time);
    const shrink = skillShrinkage(filter, belief, known);
    before += sigmoid(ahead * shrink);
    after += sigmoid((ahead + gain) * shrink);
  }
  const success = sigmoid(logit);
  if (skills.length === 0) return { success, mastery: 0.5, learned: 0 };
  return { success, mastery: before / skills.length, learned: (after - before) / skills.length };
}

/**
 * Success follows item response theory, σ(ability + mean skill level − difficulty). The gain is
 * rate × nearness to the edge of ability × readiness of prerequisites × novelty.
 */
export function outlook(
  filter: Filter,
  belief: Belief,
  task: Task,
  repeats: number,
  time: number,
): Outlook {
  const { dynamics } = filter;
  const share = 1 / task.skills.length;
  let margin = belief.ability - task.difficulty;
  let variance = belief.abilityVariance + task.variance;
  let weakest = Infinity;
  for (const skill of task.skills) {
    const known = belief.skills.get(skill);
    if (known) margin += share * (known.mean - forgotten(dynamics, known, time));
    variance += share * share * (known?.variance ?? dynamics.skillVariance);
    for (const earlier of filter.prerequisites[skill]) {
      weakest = Math.min(weakest, masteryLogit(filter, belief, earlier, time));
    }
  }
  // A Gaussian bump around the edge, averaged over the belief, is a wider and lower one.
  const spread = dynamics.edgeWidth ** 2 + variance;
  const nearness =
    (dynamics.edgeWidth / Math.sqrt(spread)) *
    Math.exp(-((margin - dynamics.edge) ** 2) / (2 * spread));
  let gain = dynamics.rate * nearness;
  if (task.type >= 0) gain *= dynamics.typeFactors[task.type];
  if (weakest < Infinity) gain *= sigmoid(weakest) ** dynamics.prerequisitePower;
  if (repeats > 0) gain *= dynamics.repeatShare ** repeats;
  const shrink = shrinkage(variance);
  return { logit: (margin + (repeats > 0 ? dynamics.familiarity : 0)) * shrink, shrink, gain };
}

/**
 * Takes in an outcome (`NaN` for none) by assumed-density filtering, then adds what was learned.
 * The first part has mean zero, so no choice of items can be expected to raise the belief by luck.
 */
export function practise(
  dynamics: Dynamics,
  belief: Belief,
  skills: readonly number[],
  { logit, shrink, gain }: Outlook,
  outcome: number,
  time: number,
): void {
  const success = sigmoid(logit);
  const assessed = !Number.isNaN(outcome);
  const slope = assessed ? shrink * (outcome - success) : 0;
  const curvature = assessed ? shrink * shrink * success * (1 - success) : 0;
  belief.ability += belief.abilityVariance * slope;
  belief.abilityVariance += dynamics.abilityDrift - belief.abilityVariance ** 2 * curvature;
  for (const skill of skills) {
    let known = belief.skills.get(skill);
    if (!known) {
      known = { mean: 0, variance: dynamics.skillVariance, learned: 0, time, answers: 0 };
      belief.skills.set(skill, known);
    }
    const change = gain - forgotten(dynamics, known, time);
    const pull = known.variance / skills.length;
    known.mean += pull * slope + change;
    known.variance += dynamics.skillDrift - pull * pull * curvature;
    known.learned += change;
    // Written so that an event with no time, or one that arrives late, turns no clock back.
    if (time > known.time || Number.isNaN(known.time)) known.time = time;
    if (assessed) known.answers++;
  }
}
