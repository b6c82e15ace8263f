import { dot, sum } from "@lp/core";
import { intervalOf, standardError, zScoreOf } from "../inference/interval.ts";
import { sumByLearner } from "../inference/learner-terms.ts";
import { combine, type Replicates, resample } from "../inference/resample.ts";
import { criticalValue, manyDegrees } from "../inference/student.ts";
import { returnsOf, type Steps } from "../log/steps.ts";
import type { StateModel } from "../models/projection.ts";
import type { Settings } from "../options.ts";
import type { Estimate, MarginalDiagnostics } from "../result.ts";
import { bucketCount } from "../sums/learners.ts";
import { momentsOf } from "../sums/profile.ts";
import { effectiveSize } from "../vectors.ts";
import type { Candidate } from "../verdict/candidates.ts";
import { thresholds, weightChecks } from "../verdict/checks.ts";
import { stepsBeyondLog, worthOfUnknown } from "./frontier.ts";
import { marginalTerms } from "./marginal.ts";
import { unvisitedOf } from "./unvisited.ts";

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
  states: StateModel,
  hashes: Uint32Array,
  settings: Settings,
): Marginal {
  const { log } = steps;
  const { confidence } = settings;
  const terms = marginalTerms(steps, states.projections);
  const returns = returnsOf(steps);
  const deviation = Math.sqrt(momentsOf(returns).squares / returns.length);
  const unvisited = unvisitedOf(steps, states, terms.stepWeight, deviation);
  const beyondLog = stepsBeyondLog(steps, states, terms.stepWeight);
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

  /** The interval, widened for what the terms themselves cannot show. */
  function widened(replicates: Replicates): Estimate {
    const plain = intervalOf(replicates, confidence);
    const { value: middle, lower, upper } = plain;
    if (middle === null || lower === null || upper === null) return plain;
    const other = stateLooksSufficient
      ? plain
      : intervalOf(combine(replicates, hidden, 1), confidence);
    const margin = unvisited.error * criticalValue(confidence, manyDegrees);
    const below = Math.hypot(middle - Math.min(lower, other.lower ?? lower), margin);
    const above = Math.hypot(Math.max(upper, other.upper ?? upper) - middle, margin);
    const unknown = beyondLog * worthOfUnknown * deviation;
    return {
      value: middle,
      lower: middle - below - unknown + Math.min(0, unvisited.effect),
      upper: middle + above + unknown + Math.max(0, unvisited.effect),
    };
  }

  const weights = sumByLearner(log, terms.weight).sums;
  const learnerEss = effectiveSize(sum(weights), dot(weights, weights));
  const evidence = {
    learners: weights.length,
    ess: terms.smallestStepEss > 0 ? learnerEss : 0,
    // Weight that is missing for unvisited decisions is allowed for in the interval.
    meanWeight: Math.max(meanWeight.value, Math.min(1, meanWeight.value + unvisited.share)),
    meanWeightError: standardError(meanWeight),
  };
  const gain = combine(value, baseline, -1);
  return {
    estimate: widened(value),
    stepWeight: terms.stepWeight,
    candidate: {
      name: "marginalDr",
      gain,
      improvement: widened(gain),
      evidence,
      checks: weightChecks(evidence, settings.propensities),
    },
    diagnostics: {
      learnerEss,
      smallestStepEss: terms.smallestStepEss,
      meanWeight: meanWeight.value,
      unvisitedShare: unvisited.share,
      stepsBeyondLog: beyondLog,
      hiddenEffect: intervalOf(hidden, confidence),
      memory: zScoreOf(memory),
      stateLooksSufficient,
    },
  };
}
