import { type DecisionLog, LogError, withDefaults } from "@lp/core";
import { cloneBehavior } from "@lp/cql";
import { encodeDecisions } from "@lp/encoding";
import { crossFitQ, type Evaluation, type EvaluationLog, evaluate } from "@lp/ope";
import { withCaveats } from "./caveats.ts";
import type { OfflineConfig } from "./config.ts";
import {
  countLearners,
  encodeAs,
  fileOf,
  isDecisions,
  type LogSource,
  type OfflineOptions,
  type Parts,
  partOf,
} from "./dataset.ts";
import { overlaps } from "./fingerprint.ts";
import { strataOf } from "./groups.ts";
import { createJudge, evaluationOptions, fqeOptions, prepareValues, targetOn } from "./judge.ts";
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
    const testShare = countLearners(test) / countLearners(log);
    const evaluation = await (train.action.length > 0
      ? judgeAsInTraining({ train, test }, policy, config, testShare)
      : judgeUnseen(test, policy, config, testShare));
    return withCaveats(evaluation, model.encoding);
  } finally {
    policy.dispose();
  }
}

async function judgeUnseen(
  log: DecisionLog,
  policy: OfflinePolicy,
  config: OfflineConfig,
  evaluatedShare?: number,
): Promise<Evaluation> {
  const targetProbs = await targetOn(log, policy);
  const strata = strataOf(log, policy.model.groups.axes);
  return judgeAlone({ ...log, targetProbs, q: undefined, strata }, config, evaluatedShare);
}

/**
 * Fits the judge's models on the training learners, so the training log gives its verdict again. The
 * saved propensity model would not do: the log may have grown since, under another policy.
 */
async function judgeAsInTraining(
  { train, test }: Pick<Parts, "train" | "test">,
  policy: OfflinePolicy,
  config: OfflineConfig,
  evaluatedShare: number,
): Promise<Evaluation> {
  const values = await prepareValues(train, config);
  const behavior = test.propensity ? undefined : await cloneBehavior(train, { seed: config.seed });
  const judge = await createJudge(test, { values, behavior, evaluatedShare }, config).finally(() =>
    behavior?.dispose(),
  );
  return judge(policy, { strata: strataOf(test, policy.model.groups.axes) });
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
  return withDefaults<OfflineConfig>(model.config, options);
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

/** Evaluates with no other learners to hand, so any value model is cross-fitted. */
async function judgeAlone(
  log: EvaluationLog,
  config: OfflineConfig,
  evaluatedShare?: number,
): Promise<Evaluation> {
  const canFit = log.stateSize > 0 && countLearners(log) > 1;
  const q = log.q ?? (canFit ? await crossFitQ(log, fqeOptions(config)) : undefined);
  return evaluate({ ...log, q }, { ...evaluationOptions(config), evaluatedShare });
}
