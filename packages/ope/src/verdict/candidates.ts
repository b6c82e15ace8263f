import { spreadHorizons, stepsThatCount } from "../estimators/spans.ts";
import { type Weighted, weightedEstimates } from "../estimators/weighted.ts";
import { intervalOf, standardError, widthOf } from "../inference/interval.ts";
import { combine, type Replicates } from "../inference/resample.ts";
import type { Settings } from "../options.ts";
import type { Check, Estimate, Evaluation, WeightSummary } from "../result.ts";
import { learnersIn } from "../sums/learners.ts";
import type { Table } from "../sums/table.ts";
import { allPassed, type WeightEvidence, weightChecks } from "./checks.ts";
import { weightSummaries } from "./diagnostics.ts";

/** An estimator that could be the recommended one, with the evidence for it. */
export interface Candidate {
  name: Evaluation["recommended"];
  gain: Replicates;
  improvement: Estimate;
  evidence: WeightEvidence;
  checks: Check[];
}

/** What products of ratios say about one table. */
export interface Analysis extends Weighted {
  candidate: Candidate;
  weights: WeightSummary[];
  byHorizon: { horizon: number; candidate: Candidate }[];
}

const mostHorizons = 50;
/** A default gives way only to a clearly tighter rival, as standard errors are themselves noisy. */
const clearlyTighter = 0.8;

/**
 * Chooses `wdr`, unless there is no value model, or the propensities are logged and `snips` has a
 * clearly smaller paired error: as it has with a poor model, or a target near the logging policy.
 */
export function analyse(table: Table, hasValues: boolean, settings: Settings): Analysis {
  const { gamma, confidence, propensities } = settings;
  const summaries = weightSummaries(table);
  const counted = summaries.slice(0, stepsThatCount(table, gamma));
  // A few very long episodes must not push every horizon shown past the steps that count.
  const shown = Math.min(summaries.length, Math.max(mostHorizons, counted.length));
  const horizons = [...new Set([...spreadHorizons(shown, mostHorizons), summaries.length])];
  const weighted = weightedEstimates(table, gamma, horizons, settings);

  function candidateAt(index: number, snips: Replicates, wdr: Replicates): Candidate {
    const tighter = standardError(snips) < clearlyTighter * standardError(wdr);
    const plain = !hasValues || (propensities === "logged" && tighter);
    const last = horizons.findLastIndex((horizon) => horizon <= counted.length);
    const { meanWeight } = weighted.partial[Math.min(index, last)];
    const gain = plain ? snips : wdr;
    const evidence = {
      learners: learnersIn(table.learners),
      ess: counted
        .slice(0, horizons[index])
        .reduce(
          (least, { learnerEss, expectedEss }) => Math.min(least, learnerEss, expectedEss),
          Number.isNaN(gain.value) ? 0 : Infinity,
        ),
      meanWeight: meanWeight.value,
      meanWeightError: standardError(meanWeight),
    };
    return {
      name: plain ? "snips" : "wdr",
      gain,
      improvement: intervalOf(gain, confidence),
      evidence,
      checks: weightChecks(evidence, propensities),
    };
  }

  const { values, baseline, partial } = weighted;
  const candidates = partial
    .slice(0, -1)
    .map(({ snips, wdr }, index) => candidateAt(index, snips, wdr));
  const whole = (name: "snips" | "wdr"): Replicates => combine(values[name], baseline, -1);
  const candidate = candidateAt(horizons.length - 1, whole("snips"), whole("wdr"));
  return {
    ...weighted,
    candidate,
    weights: horizons.map((horizon) => summaries[horizon - 1]),
    byHorizon: [...candidates, candidate].map((own, index) => ({
      horizon: horizons[index],
      candidate: own,
    })),
  };
}

/**
 * The marginalized estimate assumes more, so it is recommended only where it has adequate evidence
 * and either the other has not, or it is clearly tighter and the other does not contradict it.
 */
export function recommend(weighted: Candidate, marginal?: Candidate): Candidate {
  if (!marginal || !allPassed(marginal.checks)) return weighted;
  if (!allPassed(weighted.checks)) return marginal;
  const gap = Math.abs(marginal.gain.value - weighted.gain.value);
  const contradicted = gap > 3 * standardError(weighted.gain);
  const tighter = widthOf(marginal.improvement) < clearlyTighter * widthOf(weighted.improvement);
  return tighter && !contradicted ? marginal : weighted;
}
