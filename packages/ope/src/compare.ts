import { OptionError } from "@lp/core";
import { type EvaluateOptions, summarizer, type Target } from "./evaluate.ts";
import { allowanceOf, reversed, widened } from "./inference/allowance.ts";
import { intervalOf } from "./inference/interval.ts";
import { combine } from "./inference/resample.ts";
import { type LogInput, type PolicyFunction, toLog } from "./log/input.ts";
import { settingsOf } from "./options.ts";
import type { Estimate, Evaluation } from "./result.ts";

/** A policy to compare: a function, or `[steps, actions]` probabilities for a log in columns. */
export interface NamedTarget extends Target {
  name: string;
  policy?: PolicyFunction;
}

/** What {@link comparePolicies} found. */
export interface PolicyComparison {
  /** Each policy against the logging policy, in the order given. */
  policies: { name: string; evaluation: Evaluation }[];
  /** `first` minus `second` for every pair, under the same resamples of learners. */
  differences: { first: string; second: string; difference: Estimate; adequate: boolean }[];
  /** Of those that earned `deploy` or `trial`, the one with the highest lower bound. */
  best: string | null;
}

/**
 * Evaluates several policies on one log. Bonferroni's correction makes all the improvements'
 * intervals hold together at `confidence`, and likewise all the differences', so picking the best
 * does not flatter it.
 */
export function comparePolicies(
  input: LogInput,
  targets: readonly NamedTarget[],
  options: Omit<EvaluateOptions, "policy" | "q" | "confounding"> = {},
): PolicyComparison {
  const count = targets.length;
  if (count === 0 || new Set(targets.map(({ name }) => name)).size < count) {
    throw new OptionError("Give at least one policy to compare, each with a name of its own.");
  }
  const alpha = 1 - settingsOf(options).confidence;
  const log = toLog(input);
  const run = summarizer(log, { ...options, confidence: 1 - alpha / count });
  const results = targets.map(({ name, policy, ...target }) => {
    const targetProbs = policy ? toLog(log, policy).targetProbs : target.targetProbs;
    const { evaluation, grounds } = run({ ...target, targetProbs });
    const { gain, improvement } = grounds.recommended;
    const doubtful =
      evaluation.recommended === "marginalDr" &&
      !evaluation.diagnostics.marginal?.stateLooksSufficient;
    const allowance = allowanceOf(intervalOf(gain, evaluation.confidence), improvement);
    return { name, evaluation, gain, allowance, sound: evaluation.adequate && !doubtful };
  });

  type Result = (typeof results)[number];
  /** What the log cannot show of either policy, it cannot show of their difference. */
  function differenceOf(first: Result, second: Result): Estimate {
    const pairs = (count * (count - 1)) / 2;
    const paired = intervalOf(combine(first.gain, second.gain, -1), 1 - alpha / pairs);
    return widened(widened(paired, first.allowance), reversed(second.allowance));
  }
  const [best] = results
    .filter(({ evaluation: { verdict } }) => verdict === "deploy" || verdict === "trial")
    .sort((a, b) => (b.evaluation.improvement.lower ?? 0) - (a.evaluation.improvement.lower ?? 0));
  return {
    policies: results.map(({ name, evaluation }) => ({ name, evaluation })),
    differences: results.flatMap((first, index) =>
      results.slice(index + 1).map((second) => ({
        first: first.name,
        second: second.name,
        difference: differenceOf(first, second),
        adequate: first.sound && second.sound,
      })),
    ),
    best: best?.name ?? null,
  };
}
