import { argmax, type DecisionLog, type Policy, statesOf } from "@lp/core";
import { neuralRegressor } from "@lp/cql";
import {
  type EvaluateOptions,
  type Evaluation,
  evaluator,
  type FqeOptions,
  prepareQ,
  type QFitter,
} from "@lp/ope";
import type { OfflineConfig } from "./config.ts";

/** Evaluates policies on one set of learners, all with the same propensities and resamples. */
export type Judge = (policy: Policy, extras?: Extras) => Promise<Evaluation>;

interface Extras {
  /** Each episode's group, for a result by group. */
  strata?: string[];
  /** The policy's probabilities at the judged steps, if they are already known. */
  probabilities?: Float32Array;
}

export function fqeOptions({ gamma, horizon, seed, valueModel }: OfflineConfig): FqeOptions {
  return {
    gamma,
    horizon,
    seed,
    regressor: valueModel === "neural" ? neuralRegressor({ seed }) : undefined,
  };
}

export function evaluationOptions({
  gamma,
  horizon,
  confidence,
  resamples,
  seed,
  sensitivity = true,
  confounding,
}: OfflineConfig): EvaluateOptions {
  return { gamma, horizon, confidence, resamples, seed, sensitivity, confounding };
}

/** The judge's value model, fitted afresh for each policy. CQL's own Q is biased on purpose. */
export function prepareValues(train: DecisionLog, config: OfflineConfig): Promise<QFitter> {
  return prepareQ(train, fqeOptions(config));
}

interface Court {
  /** Fitted on learners who are not in the log to be judged, as is `behavior`. */
  values: QFitter;
  /** Stands in for propensities that were not logged. */
  behavior?: Policy;
  /** The share of the whole log's learners that are judged. */
  evaluatedShare?: number;
}

export async function createJudge(
  log: DecisionLog,
  { values, behavior, evaluatedShare }: Court,
  config: OfflineConfig,
): Promise<Judge> {
  const estimated = behavior && !log.propensity ? await estimatePropensities(log, behavior) : {};
  const propensities = log.propensity ? "logged" : "estimated";
  const evaluate = evaluator(
    { ...log, ...estimated },
    { ...evaluationOptions(config), propensities, evaluatedShare },
  );
  return async (policy, { strata, probabilities } = {}) => {
    const q = await (await values.fit(policy)).predict(log);
    const targetProbs = withFallback(
      log,
      probabilities ?? (await policy.probabilities(statesOf(log))),
    );
    return evaluate({ targetProbs, q, strata });
  };
}

/** A policy's `[steps, actions]` probabilities at the steps of `log`. */
export async function targetOn(log: DecisionLog, policy: Policy): Promise<Float32Array> {
  return withFallback(log, await policy.probabilities(statesOf(log)));
}

/** Where none of a policy's actions is open, the platform chooses as it did in the log. In place. */
function withFallback({ action, actions }: DecisionLog, probabilities: Float32Array): Float32Array {
  for (let step = 0, start = 0; step < action.length; step++, start += actions.length) {
    const likeliest = start + argmax(probabilities, start, actions.length);
    if (probabilities[likeliest] === 0) probabilities[start + action[step]] = 1;
  }
  return probabilities;
}

/** What `behavior` gives the logged actions, and every action, at each step. */
async function estimatePropensities(
  log: DecisionLog,
  behavior: Policy,
): Promise<{ propensity: Float64Array; loggingProbs: Float32Array }> {
  const loggingProbs = await behavior.probabilities(statesOf(log));
  // An action that no training learner was given has probability 0 under the model and so under
  // every policy built on it. Its weight is then 0, whatever it is divided by.
  const propensity = Float64Array.from(
    log.action,
    (action, step) =>
      Math.min(1, loggingProbs[step * log.actions.length + action]) || 1 / log.action.length,
  );
  return { propensity, loggingProbs };
}
