import { checkNumber, withDefaults } from "@lp/core";
import { composeReward, type Reward, type RewardTerm } from "../compose.ts";

/** One step of a learning path. All but `gain` and `stepsSaved` run from 0 to 1. */
export interface PathStep {
  /** Eq. 16, from −1 to 1; see `masteryGain`. */
  gain: number;
  /** The mastery of the item's skills before the step. */
  mastery: number;
  difficulty: number;
  /** D between the previous item and this one; 0 at the first step. */
  coherence: number;
  /** Where this or `rating` was not observed, 0.5 is used, which favours no item. */
  completed?: number;
  rating?: number;
  /** See `learningLoad`. */
  load: number;
  /** How much the learner had already seen of the item. */
  exposure: number;
  /** On the step that meets the goal, how many steps of the path's budget are left. */
  stepsSaved?: number;
}

/** The weights of eqs. 17 and 18. Costs are negative. */
export interface PathWeights {
  /** α₁ */
  gain: number;
  /** α₂λ_m */
  difficulty_match: number;
  /** α₂λ_d */
  coherence: number;
  /** α₃ */
  completion: number;
  /** α₄ */
  feedback: number;
  /** −α₅, which is also −η of eq. 9 */
  load: number;
  /** −α₆ */
  exposure: number;
}

/** Raising mastery by a hundredth outweighs every bonus together. */
export const defaultPathWeights: Readonly<PathWeights> = {
  gain: 10,
  difficulty_match: 0.02,
  coherence: 0.02,
  completion: 0.02,
  feedback: 0.02,
  load: -0.02,
  exposure: -0.02,
};

const share = { min: 0, max: 1 };
const values: Record<keyof PathWeights, (step: PathStep) => number> = {
  gain: (step) => checkNumber("gain", step.gain, { min: -1, max: 1 }),
  difficulty_match: ({ mastery, difficulty }) =>
    1 -
    Math.abs(checkNumber("mastery", mastery, share) - checkNumber("difficulty", difficulty, share)),
  coherence: (step) => checkNumber("coherence", step.coherence, share),
  completion: (step) => checkNumber("completed", step.completed ?? 0.5, share),
  feedback: (step) => checkNumber("rating", step.rating ?? 0.5, share),
  load: (step) => checkNumber("load", step.load, share),
  exposure: (step) => checkNumber("exposure", step.exposure, share),
};

/**
 * Eqs. 17 and 18 of Xu & Yin (doi:10.65102/is20261005):
 * R = α₁·gain + α₂(λ_m(1 − |p − ρ|) + λ_d·D) + α₃·c + α₄·g − α₅·l − α₆·o.
 *
 * As published, the bonuses of every step pay a policy never to finish. The added term `finish`
 * pays all of them in full for each step saved, so under any weights stalling earns no more.
 */
export function pathReward(options: Partial<PathWeights> = {}): Reward<PathStep> {
  const weights = withDefaults(defaultPathWeights, options);
  const names = Object.keys(values) as (keyof PathWeights)[];
  const terms: RewardTerm<PathStep>[] = names.map((name) => ({
    name,
    weight: weights[name],
    value: values[name],
  }));
  const bonuses = terms.filter(({ name, weight }) => name !== "gain" && weight > 0);
  const finish: RewardTerm<PathStep> = {
    name: "finish",
    weight: bonuses.reduce((sum, { weight }) => sum + weight, 0),
    value: (step) => checkNumber("stepsSaved", step.stepsSaved ?? 0, { min: 0 }),
  };
  return composeReward([...terms, finish], { weights: { ...options } });
}

/**
 * Eq. 9 for one path, Σ γᵗ(Rₜ − ηCₜ), with each term's part in it. The cost C is the reward's own
 * `load` term, so it is charged once.
 */
export function pathReturn(
  steps: readonly PathStep[],
  { reward = pathReward(), gamma = 0.95 }: { reward?: Reward<PathStep>; gamma?: number } = {},
): { total: number; terms: { name: string; contribution: number }[] } {
  checkNumber("gamma", gamma, share);
  const terms = reward.terms.map(({ name }) => ({ name, contribution: 0 }));
  let total = 0;
  steps.forEach((step, time) => {
    const itemized = reward.itemize(step);
    total += gamma ** time * itemized.total;
    itemized.terms.forEach(({ contribution }, term) => {
      terms[term].contribution += gamma ** time * contribution;
    });
  });
  return { total, terms };
}
