import { LogError, type Matrix, sum } from "@lp/core";
import type { Settings } from "../options.ts";
import type { EvaluationLog } from "./input.ts";
import { checkOutcomes, checkPropensities, rowError } from "./validate.ts";

/** A checked log, with each decision reduced to the few numbers that every estimator needs. */
export interface Steps {
  log: EvaluationLog;
  gamma: number;
  /** The horizon asked for, or the longest episode if that is shorter. */
  horizon: number;
  /** `[steps]`: ρ = π(a|s) / μ(a|s). Like the next two, it is set only within the horizon. */
  ratio: Float64Array;
  /** `[steps]`: V = Σₐ π(a|s) Q(s, a). */
  value: Float64Array;
  /** `[steps]`: δ = r + γV′ − Q(s, a), where V′ is 0 at the last step that counts. */
  residual: Float64Array;
  /** `[steps]`: 1 where the episode has another step within the horizon. */
  continues: Uint8Array;
  /** `[actions]`: Σ π(a|s). */
  targetMass: Float64Array;
}

/** Probabilities that were rounded for export may miss a sum of 1 by this much. */
const sumTolerance = 0.02;
/** A row that misses by more than this is rescaled, or the gap would be counted as value. */
const exactSum = 1e-8;

export function stepsOf(log: EvaluationLog, settings: Pick<Settings, "gamma" | "horizon">): Steps {
  const targetProbs = targetOf(log);
  checkOutcomes(log);
  const propensity = checkPropensities(log);
  const { episodeOffsets: offsets, action } = log;
  const steps = {
    log,
    gamma: settings.gamma,
    horizon: Math.min(settings.horizon, longestEpisode(log)),
    ratio: new Float64Array(action.length),
    value: new Float64Array(action.length),
    residual: new Float64Array(action.length),
    continues: new Uint8Array(action.length),
    targetMass: new Float64Array(log.actions.length),
  };
  for (let episode = 0; episode + 1 < offsets.length; episode++) {
    const end = Math.min(offsets[episode + 1], offsets[episode] + steps.horizon);
    reduceEpisode(steps, targetProbs, propensity, offsets[episode], end);
  }
  return steps;
}

/** Fills in the rows from `first` up to `end`. */
function reduceEpisode(
  { log, gamma, ratio, value, residual, continues, targetMass }: Steps,
  targetProbs: Matrix,
  propensity: Float64Array,
  first: number,
  end: number,
): void {
  const { action, reward, q } = log;
  const width = targetMass.length;
  const values = q ?? targetProbs; // One loop serves both cases; without `q` its sum is dropped.
  for (let row = first; row < end; row++) {
    const start = row * width;
    let total = 0;
    let expected = 0;
    let magnitude = 0;
    for (let choice = 0; choice < width; choice++) {
      const probability = targetProbs[start + choice];
      total += probability;
      magnitude += Math.abs(probability);
      expected += probability * values[start + choice];
      targetMass[choice] += probability;
    }
    const gap = Math.abs(total - 1);
    if (!(gap <= sumTolerance) || magnitude > total) throw targetError(log, row);
    if (gap <= exactSum) total = 1;
    ratio[row] = targetProbs[start + action[row]] / (total * propensity[row]);
    residual[row] = reward[row];
    if (row + 1 < end) continues[row] = 1;
    if (!q) continue;
    if (!Number.isFinite(expected)) throw valueError(log, row, expected);
    value[row] = expected / total;
    residual[row] -= q[start + action[row]];
    if (row > first) residual[row - 1] += gamma * value[row];
  }
}

export function targetOf(log: EvaluationLog): Matrix {
  if (log.targetProbs) return log.targetProbs;
  const remedy = "Give each step the target policy's probabilities, or pass the policy option";
  throw new LogError({ file: log.file, column: "targetProbs" }, "there are none", remedy);
}

function targetError(log: EvaluationLog, row: number): LogError {
  const width = log.actions.length;
  const own = targetOf(log).subarray(row * width, (row + 1) * width);
  const negative = own.find((probability) => probability < 0);
  const found = negative ? `a probability of ${negative}` : `a sum of ${sum(own)}`;
  const problem = `expected probabilities that sum to 1, got ${found}`;
  return rowError(log, row, "targetProbs", problem, "Give one for every action, not scores");
}

function valueError(log: EvaluationLog, row: number, found: number): LogError {
  const remedy = "Give every action a value, even one that is unavailable";
  return rowError(log, row, "q", `expected finite numbers, got ${found}`, remedy);
}

export function longestEpisode({ episodeOffsets: offsets }: EvaluationLog): number {
  let longest = 0;
  for (let episode = 1; episode < offsets.length; episode++) {
    longest = Math.max(longest, offsets[episode] - offsets[episode - 1]);
  }
  return longest;
}

/** For each step below `horizon`, the rows at that step, in the order of their episodes. */
export function rowsByStep(
  { episodeOffsets: offsets }: Pick<EvaluationLog, "episodeOffsets">,
  horizon: number,
): Int32Array[] {
  const rows: number[][] = [];
  for (let episode = 0; episode + 1 < offsets.length; episode++) {
    const length = Math.min(offsets[episode + 1] - offsets[episode], horizon);
    while (rows.length < length) rows.push([]);
    for (let time = 0; time < length; time++) rows[time].push(offsets[episode] + time);
  }
  return rows.map((list) => Int32Array.from(list));
}

/** `[episodes]`: Σₜ γᵗ `term(row)` over the steps within the horizon, called in order. */
export function discountedSums(
  { log, gamma, horizon }: Pick<Steps, "log" | "gamma" | "horizon">,
  term: (row: number, time: number) => number,
): Float64Array {
  const { episodeOffsets: offsets } = log;
  const sums = new Float64Array(offsets.length - 1);
  for (let episode = 0; episode < sums.length; episode++) {
    const length = Math.min(offsets[episode + 1] - offsets[episode], horizon);
    for (let time = 0, discount = 1; time < length; time++, discount *= gamma) {
      sums[episode] += discount * term(offsets[episode] + time, time);
    }
  }
  return sums;
}

/** `[episodes]`: the logged discounted return. */
export function returnsOf(steps: Steps): Float64Array {
  return discountedSums(steps, (row) => steps.log.reward[row]);
}

/** `[episodes]`: the logarithm of the product of an episode's ratios. */
export function logWeightsOf(steps: Steps): Float64Array {
  return discountedSums({ ...steps, gamma: 1 }, (row) => Math.log(steps.ratio[row]));
}
