import { sum } from "@lp/core";
import type { EvaluationLog } from "../log/input.ts";

/** Each learner's sum of `[episodes]` terms, and their number, in order of first appearance. */
export function sumByLearner(
  { episodeLearner, learners }: EvaluationLog,
  terms: Float64Array,
): { sums: Float64Array; counts: Float64Array } {
  const place = new Int32Array(learners.length).fill(-1);
  const sums = new Float64Array(learners.length);
  const counts = new Float64Array(learners.length);
  let present = 0;
  for (let episode = 0; episode < terms.length; episode++) {
    const learner = episodeLearner[episode];
    if (place[learner] < 0) place[learner] = present++;
    sums[place[learner]] += terms[episode];
    counts[place[learner]]++;
  }
  return { sums: sums.subarray(0, present), counts: counts.subarray(0, present) };
}

/** The mean of `[episodes]` terms, with a standard error that treats the learner as the unit. */
export function clusteredMean(
  log: EvaluationLog,
  terms: Float64Array,
): { mean: number; error: number; learners: number } {
  const { sums, counts } = sumByLearner(log, terms);
  const learners = sums.length;
  const mean = sum(sums) / terms.length;
  const squares = sum(sums.map((total, learner) => (total - counts[learner] * mean) ** 2));
  return { mean, error: Math.sqrt((squares * learners) / (learners - 1)) / terms.length, learners };
}
