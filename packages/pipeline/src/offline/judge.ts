import { type DecisionLog, type Policy, statesOf } from "@lp/core";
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
export type Judge = (policy: Policy) => Promise<Evaluation>;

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

export interface Court {
  /** Fitted on learners who are not in the log to be judged, as is `behavior`. */
  values: QFitter;
  /** Stands in for propensities that were not logged. */
  behavior: Policy;
  strata?: string[];
}

export async function createJudge(
  log: DecisionLog,
  { values, behavior, strata }: Court,
  config: OfflineConfig,
): Promise<Judge> {
  const states = statesOf(log);
  const estimated = log.propensity ? {} : await estimatePropensities(log, behavior);
  const propensities = log.propensity ? "logged" : "estimated";
  const evaluate = evaluator(
    { ...log, ...estimated, strata },
    { ...evaluationOptions(config), propensities },
  );
  return async (policy) => {
    const q = await (await values.fit(policy)).predict(log);
    return evaluate({ targetProbs: await policy.probabilities(states), q });
  };
}

/** What `behavior` gives the logged actions, and every action, at each step. */
export async function estimatePropensities(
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
