import { checkNumber, type Matrix, selectEpisodes } from "@lp/core";
import { type Marginal, summarizeMarginal } from "./estimators/marginal-summary.ts";
import { defaultStrengths, sensitivityOf, strengthRule } from "./inference/sensitivity.ts";
import { type EvaluationLog, type LogInput, type PolicyFunction, toLog } from "./log/input.ts";
import { type Steps, stepsOf } from "./log/steps.ts";
import { checkNotEmpty } from "./log/validate.ts";
import { type StateModel, stateModelOf } from "./models/projection.ts";
import { crossFitPropensities } from "./models/propensity.ts";
import {
  checkOptionNames,
  type InferenceOptions,
  type ReturnOptions,
  type Settings,
  settingsOf,
} from "./options.ts";
import type { Evaluation } from "./result.ts";
import { hashLearners } from "./sums/learners.ts";
import { addSteps, emptyTally } from "./sums/tally.ts";
import { type Summary, summarize, underConfounding } from "./verdict/summarize.ts";

export interface EvaluateOptions extends ReturnOptions, InferenceOptions {
  /** The target policy, in place of `targetProbs`. */
  policy?: PolicyFunction;
  /** `[steps, actions]`: action values from `crossFitQ` or a `QModel`, in place of each step's `q`. */
  q?: Matrix;
  /** Whether to try marginalized DR, where the log has states and `q`. @defaultValue true */
  marginal?: boolean;
  /** Adds bounds under hidden confounding, at these strengths Γ ≥ 1 or, if `true`, a few usual ones. */
  sensitivity?: boolean | readonly number[];
  /** A strength Γ of hidden confounding that the improvement and verdict must allow for. @defaultValue 1 */
  confounding?: number;
  /** The share of a larger log's learners that this one holds, for `moreLearnersNeeded`. @defaultValue 1 */
  evaluatedShare?: number;
}

const ownOptions: readonly (keyof EvaluateOptions)[] = [
  "policy",
  "q",
  "marginal",
  "sensitivity",
  "confounding",
  "evaluatedShare",
];

/** A policy at each step of one log: `[steps, actions]` probabilities, and optionally values and groups. */
export type Target = Pick<EvaluationLog, "targetProbs" | "q" | "strata">;

/**
 * Estimates how much better the target policy is than the one that made the log, and says whether
 * to deploy it. Intervals treat the learner as the unit. A log with no propensities has them
 * estimated from its states, and then earns at most a `trial`.
 */
export function evaluate(input: LogInput, options: EvaluateOptions = {}): Evaluation {
  return summarizer(input, options)().evaluation;
}

/** Evaluates one policy after another on one log, doing once the work that they share. */
export function evaluator(
  input: LogInput,
  options: Omit<EvaluateOptions, "policy" | "q"> = {},
): (target: Target) => Evaluation {
  const run = summarizer(input, options);
  return (target) => run(target).evaluation;
}

/** Refuses bad values of options as {@link evaluate} would, for callers who have long work to do first. */
export function checkEvaluateOptions(options: EvaluateOptions): void {
  settingsOf(options);
  const { confounding = 1, evaluatedShare = 1, sensitivity } = options;
  checkNumber("confounding", confounding, strengthRule);
  checkNumber("evaluatedShare", evaluatedShare, { above: 0, max: 1 });
  for (const strength of Array.isArray(sensitivity) ? sensitivity : []) {
    checkNumber("sensitivity", strength, strengthRule);
  }
}

/** As {@link evaluator}, with the resamples. With no target, it takes the log's own. */
export function summarizer(
  input: LogInput,
  options: EvaluateOptions,
): (target?: Target) => Summary {
  checkEvaluateOptions(options);
  const { log, settings } = prepare(input, options);
  const { confounding = 1, evaluatedShare } = options;
  const hashes = hashLearners(log);
  let states: StateModel | undefined;

  return (target) => {
    const { targetProbs, q, strata = log.strata } = target ?? log;
    const steps = stepsOf(toLog({ ...log, targetProbs, q, strata }), settings);
    const tally = emptyTally();
    addSteps(tally, steps, hashes);
    const possible =
      options.marginal !== false && log.stateSize > 0 && steps.log.q && steps.horizon > 1;
    if (possible) states ??= stateModelOf(log, steps.horizon, settings.seed);
    const marginal =
      possible && states ? summarizeMarginal(steps, states, hashes, settings) : undefined;
    const summary = summarize(tally, settings, {
      marginal,
      marginalIn: (stratum) => marginalIn(steps, stratum),
      evaluatedShare,
    });
    if (!options.sensitivity && confounding === 1) return summary;

    const weights =
      summary.evaluation.recommended === "marginalDr" ? marginal?.stepWeight : undefined;
    const analysis = sensitivityOf(steps, summary.evaluation, weights);
    const evaluation =
      confounding > 1
        ? underConfounding(summary, analysis.boundsAt(confounding), settings)
        : summary.evaluation;
    if (options.sensitivity) {
      const strengths = options.sensitivity === true ? defaultStrengths : options.sensitivity;
      const confounder = weights ? "momentary" : "any";
      evaluation.sensitivity = {
        confounder,
        erasedAt: analysis.erasedAt(),
        bounds: strengths.map(analysis.boundsAt),
      };
    }
    return { ...summary, evaluation };
  };

  /** A stratum starts in states of its own, so it needs ratios of its own. */
  function marginalIn({ log: whole, horizon }: Steps, stratum: string): Marginal {
    const part = selectEpisodes(whole, (episode) => String(whole.strata?.[episode]) === stratum);
    const own = stateModelOf(
      part,
      horizon,
      settings.seed,
      part.action.length / whole.action.length,
    );
    return summarizeMarginal(stepsOf(part, settings), own, hashes, { ...settings, resamples: 0 });
  }
}

/** Checks the options, which may include `others`, and the log, and estimates propensities if it has none. */
export function prepare(
  input: LogInput,
  options: EvaluateOptions,
  others: readonly string[] = [],
): { log: EvaluationLog; settings: Settings } {
  checkOptionNames(options, [...ownOptions, ...others]);
  const settings = settingsOf(options);
  const given = toLog(input, options.policy);
  const log = options.q ? toLog({ ...given, q: options.q }) : given;
  checkNotEmpty(log.action.length);
  if (log.propensity) return { log, settings };
  const { propensity, loggingProbs } = crossFitPropensities(log, { seed: settings.seed });
  return {
    log: { ...log, propensity, loggingProbs },
    settings: { ...settings, propensities: "estimated" },
  };
}
