import { intervalOf, standardError, zScoreOf } from "../inference/interval.ts";
import { sumByLearner } from "../inference/learner-terms.ts";
import { combine, type Replicates, resample } from "../inference/resample.ts";
import { returnsOf, type Steps } from "../log/steps.ts";
import type { Projection } from "../models/projection.ts";
import type { Settings } from "../options.ts";
import type { Estimate, MarginalDiagnostics } from "../result.ts";
import { bucketCount } from "../sums/learners.ts";
import { dot, effectiveSize, sum } from "../vectors.ts";
import type { Candidate } from "../verdict/candidates.ts";
import { thresholds, weightChecks } from "../verdict/checks.ts";
import { marginalTerms } from "./marginal.ts";

/** Marginalized DR's part of an evaluation. */
export interface Marginal {
  estimate: Estimate;
  candidate: Candidate;
  /** `[steps]` */
  stepWeight: Float64Array;
  diagnostics: MarginalDiagnostics;
}

export function summarizeMarginal(
  steps: Steps,
  projections: readonly Projection[],
  hashes: Uint32Array,
  settings: Settings,
): Marginal {
  const { log } = steps;
  const { confidence } = settings;
  const terms = marginalTerms(steps, projections);
  const returns = returnsOf(steps);
  const columns = [
    returns.map(() => 1),
    terms.value,
    returns,
    terms.hiddenEffect,
    terms.memory,
    terms.weight,
    terms.mass,
  ];
  const buckets: Float64Array[] = [];

  log.episodeLearner.forEach((learner, episode) => {
    const bucket = hashes[learner] % bucketCount;
    buckets[bucket] ??= new Float64Array(columns.length);
    for (let index = 0; index < columns.length; index++)
      buckets[bucket][index] += columns[index][episode];
  });
  const [value, baseline, hidden, memory, meanWeight] = resample(
    buckets.filter(Boolean),
    5,
    (sums, out) => {
      for (let index = 0; index < 4; index++) out[index] = sums[index + 1] / sums[0];
      out[4] = sums[5] / sums[6];
    },
    settings,
  );

  const stateLooksSufficient =
    Math.max(Math.abs(zScoreOf(memory)), Math.abs(zScoreOf(hidden))) < thresholds.sufficiencyZ;
  function allowingForState(replicates: Replicates): Estimate {
    const plain = intervalOf(replicates, confidence);
    if (stateLooksSufficient || plain.lower === null || plain.upper === null) return plain;
    const { lower, upper } = intervalOf(combine(replicates, hidden, 1), confidence);
    return {
      ...plain,
      lower: Math.min(plain.lower, lower ?? plain.lower),
      upper: Math.max(plain.upper, upper ?? plain.upper),
    };
  }

  const weights = sumByLearner(log, terms.weight).sums;
  const learnerEss = effectiveSize(sum(weights), dot(weights, weights));
  const evidence = {
    learners: weights.length,
    ess: Math.min(learnerEss, (terms.smallestStepEss * thresholds.ess) / thresholds.stepEss),
    meanWeight: meanWeight.value,
    meanWeightError: standardError(meanWeight),
  };
  const gain = combine(value, baseline, -1);
  return {
    estimate: allowingForState(value),
    stepWeight: terms.stepWeight,
    candidate: {
      name: "marginalDr",
      gain,
      improvement: allowingForState(gain),
      evidence,
      checks: weightChecks(evidence, settings.propensities),
    },
    diagnostics: {
      learnerEss,
      smallestStepEss: terms.smallestStepEss,
      meanWeight: meanWeight.value,
      hiddenEffect: intervalOf(hidden, confidence),
      memory: zScoreOf(memory),
      stateLooksSufficient,
    },
  };
}
