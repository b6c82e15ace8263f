import type { Marginal } from "../estimators/marginal-summary.ts";
import { byEstimator, estimatesOf } from "../estimators/weighted.ts";
import { allowanceOf, widened } from "../inference/allowance.ts";
import { finite, intervalOf, standardError, zScoreOf } from "../inference/interval.ts";
import { combine } from "../inference/resample.ts";
import { checkNotEmpty } from "../log/validate.ts";
import type { Settings } from "../options.ts";
import type { Evaluation, Sensitivity, StratumResult } from "../result.ts";
import type { Profile } from "../sums/profile.ts";
import type { Table } from "../sums/table.ts";
import type { Tally } from "../sums/tally.ts";
import { analyse, recommend } from "./candidates.ts";
import { allPassed, logChecks, openChoicesCheck } from "./checks.ts";
import { decide, type Grounds } from "./decide.ts";
import { propensityCheck, weightTail } from "./diagnostics.ts";
import { allowForUnsupported, unsupportedMargin, unsupportedShare } from "./support.ts";

/** An evaluation, with the resamples behind it for comparing policies. */
export interface Summary {
  evaluation: Evaluation;
  grounds: Grounds;
}

/** What only a log that is held whole can add to its tally. */
interface Extras extends Pick<Grounds, "evaluatedShare"> {
  marginal?: Marginal;
  marginalIn?: (stratum: string) => Marginal;
}

export function summarize(
  tally: Tally,
  settings: Settings,
  { marginal, marginalIn, evaluatedShare }: Extras = {},
): Summary {
  checkNotEmpty(tally.profile?.steps ?? 0);
  const profile = tally.profile as Profile;
  const { confidence, gamma, propensities } = settings;
  const analysis = analyse(tally.table, tally.hasValues, settings);
  const { values, baseline, weights } = analysis;
  const weighted = allowForUnsupported(analysis.candidate, profile);
  const rival = marginal && allowForUnsupported(marginal.candidate, profile);
  const recommended = recommend(weighted, rival);
  const estimates = estimatesOf(values, tally.hasValues, confidence);
  const gains = byEstimator((name) => combine(values[name], baseline, -1));
  const improvements = estimatesOf(gains, tally.hasValues, confidence);
  if (marginal) {
    estimates.marginalDr = marginal.estimate;
    improvements.marginalDr = marginal.candidate.improvement;
  }

  const support = {
    unsupportedMass: unsupportedShare(profile),
    propensityCheck: propensityCheck(profile, tally.actions),
  };
  const general = logChecks(support, profile.returns, propensities);
  if (propensities === "estimated") {
    general.push(openChoicesCheck(weights[weights.length - 1], weighted.evidence.learners));
  }
  const sound = allPassed(general);
  // Missing support explains the other failures, so it comes first.
  const checks = [general[0], ...recommended.checks, ...general.slice(1)];
  const returnDeviation = Math.sqrt(profile.returns.squares / Math.max(1, profile.episodes - 1));
  const horizonCoverage = profile.discountedSteps / profile.allDiscountedSteps;
  const points = Object.values(estimates).flatMap(({ value }) => value ?? []);
  const { horizon, stepEss: _, ...lastWeights } = weights[weights.length - 1];

  function stratumResult(stratum: string, table: Table): StratumResult {
    const part = analyse(table, tally.hasValues, { ...settings, resamples: 0 });
    const own = recommended === weighted ? undefined : marginalIn?.(stratum).candidate;
    const chosen = recommend(part.candidate, own);
    return {
      stratum,
      learners: chosen.evidence.learners,
      episodes: table.slots[1].count,
      baseline: intervalOf(part.baseline, confidence),
      improvement: allowForUnsupported(chosen, profile).improvement,
      adequate: sound && allPassed(chosen.checks),
    };
  }

  const grounds = {
    recommended,
    weighted,
    marginal: rival,
    checks,
    returnDeviation,
    horizonCoverage,
    unsupportedMargin: unsupportedMargin(recommended.name, profile),
    evaluatedShare,
  };
  const evaluation: Evaluation = {
    ...decide(grounds, settings),
    recommended: recommended.name,
    improvement: recommended.improvement,
    zScore: finite(recommended.gain.value / standardError(recommended.gain)),
    baseline: intervalOf(baseline, confidence),
    estimates,
    improvements,
    byHorizon: analysis.byHorizon.map(({ horizon, candidate }) => ({
      horizon,
      improvement: allowForUnsupported(candidate, profile).improvement,
      adequate: sound && allPassed(candidate.checks),
    })),
    byStratum: [...tally.strata]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([stratum, table]) => stratumResult(stratum, table)),
    horizon,
    gamma,
    confidence,
    diagnostics: {
      learners: weighted.evidence.learners,
      episodes: profile.episodes,
      steps: profile.steps,
      cutOffShare: profile.cutOff / profile.episodes,
      horizonCoverage,
      returnDeviation,
      ...lastWeights,
      maxRatio: tally.table.slots.reduce((most, slot) => Math.max(most, slot.largestRatio), 0),
      zeroWeights: profile.zeroWeights,
      weightTail: weightTail(profile),
      weightsByHorizon: weights,
      ...support,
      disagreement: {
        spread: finite((Math.max(...points) - Math.min(...points)) / returnDeviation) ?? 0,
        z: tally.hasValues ? zScoreOf(combine(values.wdr, values.snips, -1)) : 0,
      },
      ...(marginal && { marginal: marginal.diagnostics }),
      checks,
    },
  };
  return { evaluation, grounds };
}

/**
 * The evaluation as it stands if `bounds` must serve for the improvement's interval. Strata are
 * widened by as much as the whole is, and the other intervals are left as they were.
 */
export function underConfounding(
  { evaluation, grounds }: Summary,
  { strength, lower, upper }: Sensitivity["bounds"][number],
  settings: Settings,
): Evaluation {
  const plain = evaluation.improvement;
  const allowance = allowanceOf(plain, { lower, upper });
  const improvement = { value: plain.value, lower, upper };
  const recommended = { ...grounds.recommended, improvement };
  // A rival estimator has not been bounded, so it cannot stand in for the recommended one's assumption.
  const weighted =
    grounds.weighted === grounds.recommended
      ? recommended
      : { ...grounds.weighted, improvement: { ...plain, lower: null } };
  const decision = decide({ ...grounds, recommended, weighted, confounding: strength }, settings);
  const byStratum = evaluation.byStratum.map((row) => ({
    ...row,
    improvement: widened(row.improvement, allowance),
  }));
  return { ...evaluation, ...decision, improvement, byStratum };
}
