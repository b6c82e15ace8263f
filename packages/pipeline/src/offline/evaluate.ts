import { type DecisionLog, LogError, type Policy, statesOf, withDefaults } from "@lp/core";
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
  partOf,
} from "./dataset.ts";
import { overlaps } from "./fingerprint.ts";
import { strataOf } from "./groups.ts";
import { evaluationOptions, fqeOptions } from "./judge.ts";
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
  const fixed = (
    ["split", "sessionGapMinutes", "eventTypes", "actions", "cql", "boldness"] as const
  ).filter((key) => options[key] !== undefined);
  const ignored = options.reward?.weights ? [...fixed, "reward.weights"] : fixed;
  if (ignored.length > 0)
    options.onNotice?.(
      `A saved policy keeps the settings that it was trained with, so these have no effect: ${ignored.join(", ")}.`,
    );
  const log = unseenPart(source, model, options);
  const policy = new OfflinePolicy(model);
  const targetProbs = await targetOn(log, policy).finally(() => policy.dispose());
  const { gamma, horizon, seed, confounding } = model.config;
  const strata = strataOf(log, model.groups.axes);
  const config = withDefaults<OfflineConfig>({ gamma, horizon, seed, confounding }, options);
  return withCaveats(
    await judgeAlone({ ...log, targetProbs, q: undefined, strata }, config),
    model.encoding,
  );
}

/** `source` in the model's terms, less the learners that the model was fitted to. */
function unseenPart(source: LogSource, model: OfflineModel, options: OfflineOptions): DecisionLog {
  const log = encodeAs(source, model.encoding, model.actions, options);
  if (!overlaps(model.fingerprint, source)) return log;
  const test = partOf(log, "test", model.config.split);
  if (test.action.length === 0) {
    throw new LogError(
      { file: fileOf(source) },
      "the policy was fitted to these very learners",
      "Evaluate it on others",
    );
  }
  options.onNotice?.(
    `The policy was fitted to learners of this log, so only its ${countLearners(test)} test learners are evaluated.`,
  );
  return test;
}

/** Where none of the model's actions is open, the platform chooses as it did in the log. */
async function targetOn(log: DecisionLog, policy: Policy): Promise<Float32Array> {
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
