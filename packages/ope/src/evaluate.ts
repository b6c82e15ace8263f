import { type LogInput, type PolicyFunction, toLog } from "./log/input.ts";
import { stepsOf } from "./log/steps.ts";
import { checkNotEmpty } from "./log/validate.ts";
import { type InferenceOptions, type ReturnOptions, settingsOf } from "./options.ts";
import type { Evaluation } from "./result.ts";
import { hashLearners } from "./sums/learners.ts";
import { addSteps, emptyTally } from "./sums/tally.ts";
import { summarize } from "./verdict/summarize.ts";

export interface EvaluateOptions extends ReturnOptions, InferenceOptions {
  /** The target policy, in place of `targetProbs`. */
  policy?: PolicyFunction;
}

export function evaluate(input: LogInput, options: EvaluateOptions = {}): Evaluation {
  const settings = settingsOf(options);
  const log = toLog(input, options.policy);
  checkNotEmpty(log.action.length);
  const tally = emptyTally();
  addSteps(tally, stepsOf(log, settings), hashLearners(log));
  return summarize(tally, settings).evaluation;
}
