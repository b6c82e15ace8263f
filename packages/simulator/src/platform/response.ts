import { type LearningEvent, type Random, sigmoid } from "@lp/core";
import type { Curriculum } from "./curriculum.ts";
import type { Format, Mind, Prospect } from "./mind.ts";

export interface Situation {
  curriculum: Curriculum;
  mind: Mind;
  index: number;
  format: Format;
  prospect: Prospect;
  learner: string;
  time: number;
}

export interface Response {
  /** What the platform logs, with some values lost. */
  event: LearningEvent;
  seconds: number;
  gain: number;
  failure: number;
}

const guess = 0.1;
const slip = 0.03;
const testQuestions = 5;
/** Below the usual 25-minute gap, so that a slow item never splits a session. */
const longestSeconds = 1200;
const relativeTime: Record<Format, number> = {
  attempt: 1,
  hinted_item: 1.2,
  worked_example: 1.5,
  instruction: 3,
};

/** Four-parameter item response theory: guess + (1 − guess − slip) σ(a (θ − b)). */
function successChance(discrimination: number, margin: number): number {
  return guess + (1 - guess - slip) * sigmoid(discrimination * margin);
}

/** Draws what a learner does with an item. The number of draws never depends on the item. */
export function respond(situation: Situation, luck: Random): Response {
  const { curriculum, mind, format, prospect } = situation;
  const item = curriculum.items[situation.index];
  const isExercise = curriculum.kind === "exercise";
  const isAnswered = format === "attempt" || format === "hinted_item";

  const stuckDraw = luck.uniform();
  const isStuck = stuckDraw < prospect.stuck;
  const hints = isStuck && isExercise ? 1 + Math.floor(3 * (stuckDraw / prospect.stuck) ** 2) : 0;
  const isAbandoned = isStuck && !isExercise;
  const margin = prospect.margin + 0.6 * hints - (isAbandoned ? 0.7 : 0);
  const chance = successChance(item.discrimination, margin);
  const questions = isExercise ? 1 : testQuestions;
  let right = 0;
  for (let question = 0; question < questions; question++) right += Number(luck.uniform() < chance);
  const outcome = right / questions;

  // Log-normal, longer for a harder item; now and then the learner wanders off.
  const effort = Math.exp(luck.normal(0.15 * hints - 0.15 * prospect.margin, 0.4));
  const attention = (luck.uniform() < 0.01 ? 8 : 1) * (isAbandoned ? 0.4 : 1);
  const typical = item.seconds * relativeTime[format] * mind.slowness;
  const seconds = Math.min(longestSeconds, Math.ceil(10 * typical * effort * attention) / 10);

  const lost = luck.uniform();
  const event: LearningEvent = {
    learner: situation.learner,
    item: item.listing.id,
    time: situation.time,
    skills: item.listing.skills,
    eventType: format,
    course: curriculum.skills[item.skills[0]].course,
  };
  if (isAnswered && lost >= 0.005) event.outcome = outcome;
  if (lost < 0.97) event.timeOnTask = seconds;
  if (isExercise) {
    if (lost < 0.99) event.hints = hints;
  } else {
    const liking = 1.5 * (item.quality - 1) + 1.2 * outcome - prospect.tedium - Number(isAbandoned);
    const stars = Math.round(luck.normal(3.1 + mind.generosity + liking, 0.6));
    event.clicks = Math.ceil((seconds / 30) * Math.exp(luck.normal(0.5 - outcome, 0.3)));
    event.completed = Number(!isAbandoned);
    if (luck.uniform() < 0.7) event.rating = Math.max(1, Math.min(5, stars));
  }
  const gain = prospect.gain * (isStuck ? prospect.stuckShare : 1);
  return { event, seconds, gain, failure: isAnswered ? 1 - outcome : 0 };
}
