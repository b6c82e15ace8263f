import { type DecisionLog, LogError, type Policy, statesOf, withDefaults } from "@lp/core";
import { cloneBehavior } from "@lp/cql";
import { encodeDecisions } from "@lp/encoding";
import { crossFitQ, type Evaluation, type EvaluationLog, evaluate } from "@lp/ope";
import { inTermsOfWholeLog, withCaveats } from "./caveats.ts";
import type { OfflineConfig } from "./config.ts";
import {
  countLearners,
  encodeAs,
  fileOf,
  isDecisions,
  type LogSource,
  type OfflineOptions,
  partOf,
} from "./dataset.ts";
import { overlaps } from "./fingerprint.ts";
import { strataOf } from "./groups.ts";
import { estimatePropensities, evaluationOptions, fqeOptions, prepareValues } from "./judge.ts";
import { type OfflineModel, OfflinePolicy } from "./model.ts";

/** Evaluates the policy whose probabilities a decision log carries in `target_0…`. */
export async function evaluateLog(
  source: LogSource,
  options: OfflineOptions = {},
): Promise<Evaluation> {
  if (!isDecisions(source) || !source.targetProbs) {
    const remedy =
      "Name a trained policy with --policy, or give a decision log with the policy's probabilities in target_0, target_1…";
    throw new LogError({ file: fileOf(source) }, "there is no policy to evaluate", remedy);
  }
  return judgeAlone(encodeDecisions(source, options).log, options);
}

/**
 * Evaluates a saved policy against the one that wrote `source`. If the policy was fitted to learners
 * of this log, only the test learners count, as the others would flatter it.
 */
export async function evaluateModel(
  source: LogSource,
  model: OfflineModel,
  options: OfflineOptions = {},
): Promise<Evaluation> {
  const config = settingsFor(model, options);
  const log = encodeAs(source, model.encoding, model.actions, options);
  const policy = new OfflinePolicy(model);
  try {
    if (!overlaps(model.fingerprint, source))
      return withCaveats(await judgeUnseen(log, policy, config), model.encoding);
    const test = partOf(log, "test", model.config.split);
    reportTestOnly(countLearners(test), fileOf(source), options);
    const train = partOf(log, "train", model.config.split);
    const evaluation = await (train.action.length > 0
      ? judgeAsInTraining(test, train, policy, config)
      : judgeUnseen(test, policy, config));
    const testShare = countLearners(test) / countLearners(log);
    return inTermsOfWholeLog(withCaveats(evaluation, model.encoding), testShare);
  } finally {
    policy.dispose();
  }
}

async function judgeUnseen(
  log: DecisionLog,
  policy: OfflinePolicy,
  config: OfflineConfig,
): Promise<Evaluation> {
  const targetProbs = await targetOn(log, policy);
  const strata = strataOf(log, policy.model.groups.axes);
  return judgeAlone({ ...log, targetProbs, q: undefined, strata }, config);
}

/**
 * Fits the judge's models on the training learners, so the training log gives its verdict again. The
 * saved propensity model would not do: the log may have grown since, under another policy.
 */
async function judgeAsInTraining(
  test: DecisionLog,
  train: DecisionLog,
  policy: OfflinePolicy,
  config: OfflineConfig,
): Promise<Evaluation> {
  const values = await prepareValues(train, config);
  const q = await (await values.fit(policy)).predict(test);
  const judged = {
    ...test,
    targetProbs: await targetOn(test, policy),
    q,
    strata: strataOf(test, policy.model.groups.axes),
  };
  if (test.propensity) return evaluate(judged, evaluationOptions(config));
  const behavior = await cloneBehavior(train, { seed: config.seed });
  const estimated = await estimatePropensities(test, behavior).finally(() => behavior.dispose());
  return evaluate(
    { ...judged, ...estimated },
    { ...evaluationOptions(config), propensities: "estimated" },
  );
}

/** The model's own settings for judging it, but for those that `options` gives. */
export function settingsFor(model: OfflineModel, options: OfflineOptions): OfflineConfig {
  const fixed = (
    ["split", "sessionGapMinutes", "eventTypes", "actions", "cql", "boldness"] as const
  ).filter((key) => options[key] !== undefined);
  const ignored = options.reward?.weights ? [...fixed, "reward.weights"] : fixed;
  if (ignored.length > 0)
    options.onNotice?.(
      `A saved policy keeps the settings that it was trained with, so these have no effect: ${ignored.join(", ")}.`,
    );
  const { gamma, horizon, seed, confounding, confidence, resamples, valueModel } = model.config;
  const own = { gamma, horizon, seed, confounding, confidence, resamples, valueModel };
  return withDefaults<OfflineConfig>(own, options);
}

/** Says that only a log's test learners count, and refuses a log with none. */
export function reportTestOnly(
  learners: number,
  file: string | undefined,
  { onNotice }: OfflineOptions,
): void {
  if (learners === 0) {
    const problem = "the policy was fitted to these very learners";
    throw new LogError({ file }, problem, "Evaluate it on others");
  }
  onNotice?.(
    `The policy was fitted to learners of this log, so only its ${learners} test learners are evaluated.`,
  );
}

/** Where none of the model's actions is open, the platform chooses as it did in the log. */
export async function targetOn(log: DecisionLog, policy: Policy): Promise<Float32Array> {
  const probabilities = await policy.probabilities(statesOf(log));
  const width = log.actions.length;
  log.action.forEach((action, step) => {
    if (probabilities.subarray(step * width, (step + 1) * width).every((value) => value === 0))
      probabilities[step * width + action] = 1;
  });
  return probabilities;
}

/** Evaluates with no other learners to hand, so any value model is cross-fitted. */
async function judgeAlone(log: EvaluationLog, config: OfflineConfig): Promise<Evaluation> {
  const canFit = log.stateSize > 0 && countLearners(log) > 1;
  const q = log.q ?? (canFit ? await crossFitQ(log, fqeOptions(config)) : undefined);
  return evaluate({ ...log, q }, evaluationOptions(config));
}
