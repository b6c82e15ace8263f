import {
  type CandidateRules,
  type Candidates,
  type Curriculum,
  coherence,
  exposureIntensity,
  itemLearnability,
  itemMastery,
  type LearnerState,
  selectCandidates,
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
  features: number[];
};

/** The action space A of eq. 19 for one learner at one moment. */
export interface Offer extends Candidates {
  learner: LearnerState;
  observation: PathObservation;
}

export const featureSize = 16;
export const summarySize = 6;

/** Eq. 15's candidates, each described by numbers of about ±1 that mean the same in any course. */
export function makeOffer(
  {
    encoder,
    curriculum,
    rules,
  }: { encoder: PathEncoder; curriculum: Curriculum; rules: CandidateRules },
  { memory, time, goal, allowed, previous, errorsInRow }: PathMemory,
  { state, mastery }: { state: Float32Array; mastery: Float32Array },
): Offer {
  const { exposures, skills: beliefs } = memory.knowledge;
  const learner = { mastery, exposures, goal, allowed };
  const candidates = selectCandidates(curriculum, learner, rules);
  const { items, scores } = candidates;
  const forecasts = items.map((item) => encoder.forecast(memory, item, time));
  const most = forecasts.reduce((high, { learned }) => Math.max(high, Math.abs(learned)), 1e-6);
  const strain = errorsInRow / (errorsInRow + 1);
  const { offsets, values } = curriculum.itemSkills;
  const { dependents } = curriculum.graph;
  const gap: number[] = [];
  const coverage: number[] = [];
  const features: number[] = [];
  let promise = 0;

  items.forEach((item, place) => {
    const share = 1 / (offsets[item + 1] - offsets[item]);
    let [unmastered, inGoal, answers, unlocks] = [0, 0, 0, 0];
    for (let at = offsets[item]; at < offsets[item + 1]; at++) {
      const skill = values[at];
      if (mastery[skill] < rules.masteredAt) unmastered += share;
      if (goal?.includes(skill)) inGoal += share;
      answers += share * (beliefs.get(skill)?.answers ?? 0);
      unlocks += share * (dependents.offsets[skill + 1] - dependents.offsets[skill]);
    }
    const { success, learned } = forecasts[place];
    const level = itemMastery(curriculum, mastery, item);
    promise += learned / items.length;
    gap.push(level - curriculum.difficulty[item]);
    coverage.push(unmastered);
    // biome-ignore format: one line for each source
    features.push(
      4 * (learned / most) - 2, 5 * (success - 0.65), 5 * (level - 0.65), 5 * gap[place],
      4 * (itemLearnability(curriculum, mastery, item) - 0.7), 4 * (scores[place] - scores[0]) + 0.5,
      3 * exposureIntensity(exposures.get(item) ?? 0), Math.log1p(answers) - 0.5,
      coherence(curriculum, previous, item), Number(item === previous), 2 * strain,
      8 * (curriculum.rating[item] - 0.5), 2 * (1 - share), inGoal, Math.log1p(unlocks) - 0.7,
      Math.log10(most) / 2 + 1,
    );
  });

  const remaining = (goal ?? []).reduce(
    (sum, skill) => sum + Math.max(0, rules.masteredAt - mastery[skill]),
    0,
  );
  const summary = [
    10 * most,
    10 * promise,
    items.length / rules.limit,
    strain,
    Number(Boolean(goal?.length)),
    Math.log1p(remaining),
  ];
  return {
    ...candidates,
    learner,
    observation: { state, summary, items, gap, coverage, features },
  };
}
