import {
  type CandidateRules,
  type Candidates,
  type Curriculum,
  coherence,
  countAt,
  exposureIntensity,
  itemLearnability,
  itemMastery,
  type LearnerState,
} from "@lp/candidates";
import type { PathEncoder, PathMemory } from "./learner.ts";

/** What the actor and the critic read. */
export type PathObservation = {
  /** Eq. 12. */
  state: Float32Array;
  /** `[summarySize]`: the candidates as a whole. */
  summary: number[];
  /** For each candidate: its number, α − ρ and C of eq. 6, and `featureSize` other numbers. */
  items: number[];
  gap: number[];
  coverage: number[];
  features: Float32Array;
};

/** Eq. 15's candidates, and the learner as the rules saw them. */
export interface Selection extends Candidates {
  learner: LearnerState;
}

/** The action space A of eq. 19 for one learner at one moment. */
export interface Offer extends Selection {
  /** The encoder's mastery. In `learner`, that of a skill yet to be shown is held lower. */
  estimates: Float32Array;
  observation: PathObservation;
}

interface Course {
  encoder: PathEncoder;
  curriculum: Curriculum;
  rules: CandidateRules;
}

export const featureSize = 16;
export const summarySize = 6;

/** Describes each candidate by numbers of about ±1 that mean the same in any course. */
export function observeCandidates(
  course: Course,
  learner: PathMemory,
  { items, scores, learner: { mastery } }: Selection,
  state: Float32Array,
): PathObservation {
  const { encoder, curriculum, rules } = course;
  const { memory, time, goal = [], previous, errorsInRow } = learner;
  const forecasts = items.map((item) => encoder.forecast(memory, item, time));
  const most = forecasts.reduce((high, { learned }) => Math.max(high, Math.abs(learned)), 1e-6);
  const magnitude = Math.log10(most) / 2 + 1;
  const strain = errorsInRow / (errorsInRow + 1);
  const gap: number[] = [];
  const coverage: number[] = [];
  const features = new Float32Array(items.length * featureSize);
  let promise = 0;
  let at = 0;

  for (let place = 0; place < items.length; place++) {
    const item = items[place];
    const { success, learned } = forecasts[place];
    const skills = describeSkills(course, learner, mastery, item);
    const level = itemMastery(curriculum, mastery, item);
    promise += learned / items.length;
    gap.push(level - curriculum.difficulty[item]);
    coverage.push(skills.unmastered);
    features[at++] = 4 * (learned / most) - 2;
    features[at++] = 5 * (success - 0.65);
    features[at++] = 5 * (level - 0.65);
    features[at++] = 5 * gap[place];
    features[at++] = 4 * (itemLearnability(curriculum, mastery, item) - 0.7);
    features[at++] = 4 * (scores[place] - scores[0]) + 0.5;
    features[at++] = 3 * exposureIntensity(memory.knowledge.exposures.get(item) ?? 0);
    features[at++] = Math.log1p(skills.answers) - 0.5;
    features[at++] = coherence(curriculum, previous, item);
    features[at++] = item === previous ? 1 : 0;
    features[at++] = 2 * strain;
    features[at++] = 8 * (curriculum.rating[item] - 0.5);
    features[at++] = 2 * (1 - skills.share);
    features[at++] = skills.inGoal;
    features[at++] = Math.log1p(skills.unlocks) - 0.7;
    features[at++] = magnitude;
  }

  let remaining = 0;
  for (const skill of goal) remaining += Math.max(0, rules.masteredAt - mastery[skill]);
  const summary = [
    10 * most,
    10 * promise,
    items.length / rules.limit,
    strain,
    goal.length > 0 ? 1 : 0,
    Math.log1p(remaining),
  ];
  return { state, summary, items, gap, coverage, features };
}

/** Means over an item's skills, each of which has the weight `share`. */
function describeSkills(
  { curriculum: { itemSkills, graph }, rules }: Course,
  { memory, goal }: PathMemory,
  mastery: ArrayLike<number>,
  item: number,
): Record<"share" | "unmastered" | "inGoal" | "answers" | "unlocks", number> {
  const share = 1 / countAt(itemSkills, item);
  let unmastered = 0;
  let inGoal = 0;
  let answers = 0;
  let unlocks = 0;
  for (let at = itemSkills.offsets[item]; at < itemSkills.offsets[item + 1]; at++) {
    const skill = itemSkills.values[at];
    if (mastery[skill] < rules.masteredAt) unmastered += share;
    if (goal?.includes(skill)) inGoal += share;
    answers += share * (memory.knowledge.skills.get(skill)?.answers ?? 0);
    unlocks += share * countAt(graph.dependents, skill);
  }
  return { share, unmastered, inGoal, answers, unlocks };
}
