import {
  checkNumber,
  DivergenceError,
  LpError,
  type Matrix,
  type Policy,
  selectEpisodes,
  sum,
} from "@lp/core";
import { type EvaluationLog, type LogInput, type PolicyFunction, toLog } from "../log/input.ts";
import { longestEpisode, targetOf } from "../log/steps.ts";
import { checkForFitting } from "../log/validate.ts";
import { type ReturnOptions, settingsOf } from "../options.ts";
import { range, vector } from "../vectors.ts";
import { type FoldOptions, foldsOf, putRows, rowsOf, subsample } from "./folds.ts";
import { modelOf, type QModel, type Stage } from "./q-model.ts";
import { linearRegressor, type RegressionData, type Regressor } from "./regressor.ts";
import { cellsOf, takeRows, takeStates } from "./states.ts";
import { policyAtSteps } from "./step-policy.ts";
import { transitionsOf } from "./transitions.ts";

export interface FqeOptions extends ReturnOptions {
  /** @defaultValue `linearRegressor` */
  regressor?: Regressor;
  /** About the most decisions to fit on. @defaultValue 20,000 to 300,000, by horizon and actions */
  maxSteps?: number;
  /** @defaultValue 1 */
  seed?: number;
}

/** Holds all of FQE that does not depend on the policy. */
export interface QFitter {
  /** `target` is a policy, or its `[steps, actions]` probabilities; by default `targetProbs`. */
  fit(target?: Policy | Matrix): Promise<QModel>;
}

/** Steps further than this from the horizon share one Q, as do those discounted below 1%. */
const mostSweeps = 200;
const rowsPerActionToCorrect = 25;

/**
 * Fitted Q evaluation (Le, Voloshin and Yue, 2019) with a finite horizon. From the last step back,
 * Qₜ is regressed on r + γ Σₐ π(a|s′) Qₜ₊₁(s′, a), where an episode's last logged step has no s′.
 *
 * Each regression learns from the transitions of all steps, and sees no column that merely counts
 * steps. A linear fit to step t's own residuals then adds whatever is particular to that step.
 */
export async function prepareQ(input: LogInput, options: FqeOptions = {}): Promise<QFitter> {
  const log = toLog(input);
  checkForFitting(log);
  return prepareOn(log, range(log.episodeLearner.length), options);
}

/** `q` for every step of a log, each from a model that never saw its learner. */
export async function crossFitQ(
  input: LogInput,
  options: FqeOptions & FoldOptions & { policy?: PolicyFunction } = {},
): Promise<Float64Array> {
  const log = toLog(input, options.policy);
  checkForFitting(log);
  const q = new Float64Array(log.action.length * log.actions.length);
  const horizon = Math.min(settingsOf(options).horizon, longestEpisode(log));
  for (const { train, test } of foldsOf(log, options, "values")) {
    const model = await (await prepareOn(log, train, { ...options, horizon })).fit();
    putRows(q, log.actions.length, rowsOf(log, test), await model.predict(partOf(log, test)));
  }
  return q;
}

function partOf(log: EvaluationLog, episodes: Int32Array): EvaluationLog {
  const chosen = new Set(episodes);
  const lean = { ...log, targetProbs: undefined, q: undefined };
  return selectEpisodes(lean, (episode) => chosen.has(episode));
}

async function prepareOn(
  whole: EvaluationLog,
  episodes: Int32Array,
  options: FqeOptions,
): Promise<QFitter> {
  const { gamma, seed, horizon: asked } = settingsOf(options);
  const horizon = Math.min(asked, longestEpisode(whole));
  const actionCount = whole.actions.length;
  const sweeps = Math.min(horizon, mostSweeps, 1 + Math.ceil(Math.log(100) / Math.log(1 / gamma)));
  const { maxSteps = Math.max(20_000, Math.min(300_000, 1.2e7 / (sweeps * actionCount))) } =
    options;
  const share =
    checkNumber("maxSteps", maxSteps, { min: 1 }) / rowsOf(whole, episodes, horizon).length;
  const sampled = subsample(episodes, share * episodes.length, seed);
  const { source, action, reward, continues, byStep, logged, states, columns } = transitionsOf(
    whole,
    sampled,
    horizon,
  );
  const rows = source.length;
  const cells = cellsOf(states);
  const dataOf = (list: Int32Array): RegressionData => ({
    ...takeStates(states, list),
    actionCount,
    action: takeRows(action, 1, list),
  });

  // What follows the last step is hidden by the horizon, so its rows say nothing about ending.
  const hidden = new Set(horizon > 1 ? byStep[horizon - 1] : []);
  const pooled = range(rows).filter((row) => !hidden.has(row));
  const { regressor = (data: RegressionData) => linearRegressor(data, seed) } = options;
  const fitPooled = await regressor(dataOf(pooled));
  const stepFits = byStep.map((list, time) => {
    const enough = list.length >= rowsPerActionToCorrect * actionCount;
    if (horizon === 1 || !enough || time < horizon - sweeps) return undefined;
    const data = dataOf(list);
    return { data, fit: linearRegressor(data, seed) };
  });

  async function fit(target: Policy | Matrix = targetOf(whole)): Promise<QModel> {
    const mask = whole.mask && takeRows(whole.mask, actionCount, source);
    if (!("probabilities" in target) && target.length !== whole.action.length * actionCount) {
      throw new LpError(
        `Expected a probability for each of the ${whole.action.length} steps and ${actionCount} actions that FQE was prepared on; got ${target.length}.`,
      );
    }
    const policy =
      "probabilities" in target
        ? await target.probabilities({ ...logged, mask })
        : takeRows(target, actionCount, source);
    const policyAt = policyAtSteps(policy, cells, byStep);
    const stages: Stage[] = [];
    let shared: Float64Array = new Float64Array(rows); // V of the pooled fit alone, for the next step.
    const own = new Float64Array(rows); // V with each row's own step's correction.
    for (let time = horizon - 1; time >= horizon - sweeps; time--) {
      const backup = (row: number, value: Float64Array): number =>
        reward[row] + (continues[row] ? gamma * value[row + 1] : 0);
      const targets = vector(pooled.length, (index) => backup(pooled[index], shared));
      const stage: Stage = { pooled: await fitPooled(targets) };
      const q = await stage.pooled(states);
      const { probabilities, place } = policyAt(time);
      shared = vector(rows, (row) => expectation(probabilities, place[row], q, row, actionCount));
      if (q.length !== rows * actionCount || !Number.isFinite(sum(shared))) {
        throw new DivergenceError(
          "FQE reached values that are not finite. Check that the policy and the regressor each give a number for every row and action.",
        );
      }
      const list = byStep[time] ?? new Int32Array(0);
      const step = stepFits[time];
      const residuals = vector(list.length, (index) => {
        const row = list[index];
        return backup(row, own) - q[row * actionCount + action[row]];
      });
      stage.correction = await step?.fit(residuals);
      const extra = step && (await stage.correction?.(step.data));
      list.forEach((row, index) => {
        own[row] =
          expectation(policy, row, q, row, actionCount) +
          (extra ? expectation(policy, row, extra, index, actionCount) : 0);
      });
      stages.push(stage);
    }
    return modelOf(stages, { horizon, columns, actionCount, stateSize: whole.stateSize });
  }
  return { fit };
}

function expectation(policy: Matrix, row: number, q: Matrix, place: number, width: number): number {
  let value = 0;
  for (let choice = 0; choice < width; choice++)
    value += policy[row * width + choice] * q[place * width + choice];
  return value;
}
