import { type Random, sigmoid } from "@lp/core";
import type { Curriculum } from "./curriculum.ts";

/** How an item can be shown. Only the first two are answered. */
export const formats = ["attempt", "hinted_item", "worked_example", "instruction"] as const;
export type Format = (typeof formats)[number];

/** All that is hidden about a learner. Arrays have one entry for each skill, unless said. */
export interface Mind {
  /** In logits. */
  ability: Float64Array;
  /** The part of `ability` that is never forgotten. */
  durable: Float64Array;
  /** Days for the rest to fall by a factor of e. */
  stability: Float64Array;
  /** Items seen in this session. */
  massed: Uint16Array;
  /** Instruction received, ever. */
  lessons: Uint16Array;
  /** For each item: times seen, ever. */
  exposures: Uint16Array;
  lastItem: number;
  /** Items in a row that asked for no answer. */
  passiveRun: number;
  frustration: number;
  boredom: number;
  /** Fixed traits: two factors near 1, and three shifts in log odds near 0. */
  learningRate: number;
  slowness: number;
  patience: number;
  helpSeeking: number;
  generosity: number;
}

/** What showing an item would do, before chance has its say. */
export interface Prospect {
  /** Ability less difficulty, with any help that the format gives, in logits. */
  margin: number;
  /** The chance that the learner gets stuck: asks for hints, or abandons a resource. */
  stuck: number;
  /** The gain in logits, shared among the item's skills, if the learner is not stuck. */
  gain: number;
  /** The share of that gain left to a learner who is stuck. */
  stuckShare: number;
  /** How dull it is, from 0 to 1. */
  tedium: number;
}

export function newMind(curriculum: Curriculum, random: Random): Mind {
  const ability = curriculum.drawAbilities(random);
  return {
    ability,
    durable: ability.slice(),
    stability: new Float64Array(ability.length).fill(5),
    massed: new Uint16Array(ability.length),
    lessons: new Uint16Array(ability.length),
    exposures: new Uint16Array(curriculum.items.length),
    lastItem: -1,
    passiveRun: 0,
    frustration: 0,
    boredom: 0,
    learningRate: Math.exp(random.normal(0, 0.2)),
    slowness: Math.exp(random.normal(0, 0.3)),
    patience: random.normal(0, 0.5),
    helpSeeking: random.normal(0, 0.7),
    generosity: random.normal(0, 0.4),
  };
}

export function copyMind(mind: Mind): Mind {
  return {
    ...mind,
    ability: mind.ability.slice(),
    durable: mind.durable.slice(),
    stability: mind.stability.slice(),
    massed: mind.massed.slice(),
    lessons: mind.lessons.slice(),
    exposures: mind.exposures.slice(),
  };
}

/**
 * Learning peaks where about two answers in three are right (the region of proximal learning). It
 * shrinks with a weak prerequisite, with massed practice and with each repeat of an item. Help makes
 * a hard item reachable but teaches less (the assistance dilemma), and examples and instruction
 * serve novices best (expertise reversal).
 */
export function foresee(
  curriculum: Curriculum,
  mind: Mind,
  index: number,
  format: Format,
): Prospect {
  if (!curriculum.choicesMatter) {
    return { margin: mind.ability[0] + 1.6, stuck: 0.1, gain: 0, stuckShare: 0, tedium: 0.2 };
  }
  const { skills, difficulty, quality } = curriculum.items[index];
  let ability = 0;
  let weakest = Infinity;
  for (const skill of skills) {
    ability += mind.ability[skill] / skills.length;
    for (const needed of curriculum.skills[skill].prerequisites) {
      weakest = Math.min(weakest, mind.ability[needed]);
    }
  }
  const readiness = sigmoid(2 * weakest);
  const exposures = mind.exposures[index];
  const isRetry = index === mind.lastItem;
  const unaided = ability - 0.5 * (1 - readiness) - difficulty;
  const remembered = isRetry ? 1.2 : 0.15 * Math.min(3, exposures);
  const margin = unaided + remembered + (format === "hinted_item" ? 1.2 : 0);

  const isPassive = format === "worked_example" || format === "instruction";
  const novice = sigmoid(-2 * (ability + 0.5));
  let fit = edge(unaided);
  if (format === "hinted_item") fit = 0.7 * edge(unaided + 1.2);
  if (format === "worked_example") fit = (0.3 + 1.3 * novice) * edge(unaided + 1.2);
  if (format === "instruction") fit = (0.2 + 2 * novice) * 0.4 ** mind.lessons[skills[0]];
  if (isPassive) fit /= 1 + mind.passiveRun;
  const freshness = (isRetry ? 0.5 : 1) / (1 + 0.4 * exposures + 0.06 * mind.massed[skills[0]]);
  const pace = curriculum.peakGain * mind.learningRate * (0.1 + 0.9 * readiness);

  const tooEasy = sigmoid(2 * (margin - (isPassive ? 0.5 : 2)));
  return {
    margin,
    stuck: isPassive ? 0 : sigmoid(mind.helpSeeking - 2 - 0.8 * margin + mind.frustration),
    gain: pace * quality * fit * freshness,
    stuckShare: curriculum.kind === "exercise" ? 0.6 : 0.3,
    tedium: isRetry || (isPassive && mind.passiveRun > 0) ? 1 : tooEasy,
  };
}

function edge(margin: number): number {
  return Math.exp(-0.5 * ((margin - 0.7) / 1.2) ** 2);
}

/** Takes in an item. `failure` runs from 0, for a right answer or none, to 1. */
export function absorb(
  curriculum: Curriculum,
  mind: Mind,
  shown: { index: number; format: Format; gain: number; tedium: number; failure: number },
): void {
  if (!curriculum.choicesMatter) return;
  const { index, format } = shown;
  const { skills } = curriculum.items[index];
  for (const skill of skills) {
    mind.ability[skill] += shown.gain / skills.length;
    mind.durable[skill] += (0.4 * shown.gain) / skills.length;
    if (mind.massed[skill]++ === 0) mind.stability[skill] *= 1.8; // The spacing effect.
  }
  if (format === "instruction") mind.lessons[skills[0]]++;
  mind.exposures[index]++;
  mind.lastItem = index;
  mind.passiveRun = formats.indexOf(format) >= 2 ? mind.passiveRun + 1 : 0;
  mind.frustration += 0.3 * (shown.failure - mind.frustration);
  mind.boredom += 0.3 * (shown.tedium - mind.boredom);
}

/** The chance of leaving after `steps` items of a session. */
export function leavingChance(curriculum: Curriculum, mind: Mind, steps: number): number {
  const mood = curriculum.choicesMatter ? 3 * mind.frustration + 2.5 * mind.boredom : 1.6;
  return sigmoid(curriculum.leaving + mood + 0.025 * steps - mind.patience);
}

/** Time away: what is not durable fades exponentially, and so does any mood. */
export function rest(mind: Mind, days: number): void {
  const { ability, durable, stability } = mind;
  for (let skill = 0; skill < ability.length; skill++) {
    const fading = ability[skill] - durable[skill];
    if (fading > 0) ability[skill] = durable[skill] + fading * Math.exp(-days / stability[skill]);
  }
  mind.massed.fill(0);
  mind.lastItem = -1;
  mind.passiveRun = 0;
  mind.frustration = 0;
  mind.boredom = 0;
}
