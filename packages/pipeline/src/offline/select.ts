import { createPause, type JobOptions, type Policy, type StateBatch } from "@lp/core";
import {
  type Assessment,
  type CqlPolicy,
  type Decisions,
  type Improvement,
  sharpnessFor,
} from "@lp/cql";
import type { Evaluation } from "@lp/ope";
import type { Groups } from "./groups.ts";
import type { Judge } from "./judge.ts";
import { decideFor } from "./model.ts";

/** A policy that can show its evidence. */
export interface Candidate extends Policy {
  decide(batch: StateBatch): Promise<Assessment & Decisions>;
}

/** Makes the policies that one ensemble gives rise to, running it only once on each set of states. */
export function candidatesFrom(
  cql: CqlPolicy,
): (improvement: Improvement, groups?: Groups) => Candidate {
  const assessed = new WeakMap<Float32Array, Assessment>();
  return (improvement, groups) => {
    async function decide(batch: StateBatch): Promise<Assessment & Decisions> {
      const assessment = assessed.get(batch.state) ?? (await cql.assess(batch));
      assessed.set(batch.state, assessment);
      return { ...assessment, ...decideFor(batch.state, assessment, improvement, groups) };
    }
    return { decide, probabilities: async (batch) => (await decide(batch)).probabilities };
  };
}

export interface Trial {
  boldness: number;
  improvement: Improvement;
  /** On the validation learners. */
  evaluation: Evaluation;
}

/** Evaluates each amount of boldness, gentlest first. `sample` sets the scale of the amounts. */
export async function tryBoldness(
  {
    policyWith,
    rules,
    sample,
    judge,
  }: {
    policyWith: (improvement: Improvement) => Policy;
    rules: Improvement;
    sample: Assessment;
    judge: Judge;
  },
  amounts: readonly number[],
  { onProgress, signal }: JobOptions,
): Promise<Trial[]> {
  const trials: Trial[] = [];
  const pause = createPause();
  for (const boldness of amounts.toSorted((a, b) => a - b)) {
    signal?.throwIfAborted();
    onProgress?.({ stage: "Choosing how bold to be", done: trials.length, total: amounts.length });
    const improvement = { ...rules, sharpness: sharpnessFor(sample, boldness, rules) };
    trials.push({ boldness, improvement, evaluation: await judge(policyWith(improvement)) });
    // Overlap only shrinks from here on, so two failures in a row are not a fluke.
    if (trials.length > 1 && trials.slice(-2).every(({ evaluation }) => !evaluation.adequate))
      break;
    await pause();
  }
  return trials;
}

/** Lower bounds are noisy and flat near their top, so any above this share of the highest will do. */
const nearlyBest = 0.75;

/**
 * Among the trials with adequate evidence and nearly the highest lower bound, the one with the highest
 * estimate. Where no bound is above zero, the highest would always be the gentlest's, so the one
 * likeliest to be a gain is taken instead. Where none looks like a gain, the gentlest does least harm.
 */
export function chooseTrial(trials: readonly Trial[]): Trial {
  const best = (score: (evaluation: Evaluation) => number | null): Trial | undefined =>
    trials
      .filter(({ evaluation }) => evaluation.adequate && (score(evaluation) ?? 0) > 0)
      .sort((a, b) => (score(b.evaluation) ?? 0) - (score(a.evaluation) ?? 0))[0];
  const highest = best(({ improvement }) => improvement.lower)?.evaluation.improvement.lower;
  const floor = nearlyBest * (highest ?? Infinity);
  return (
    best(({ improvement: { value, lower } }) => ((lower ?? 0) >= floor ? value : null)) ??
    best(({ zScore }) => zScore) ??
    trials[0]
  );
}
