import {
  checkNumber,
  type DecisionLog,
  DivergenceError,
  type JobOptions,
  Random,
  statesOf,
} from "@lp/core";
import type { ClonedPolicy } from "./cloned-policy.ts";
import { cloneBehavior } from "./cloning.ts";
import { defaultDecay, defaultSteps, usefulBatch } from "./defaults.ts";
import { sharpest } from "./improve.ts";
import { expand, inputCount } from "./levels.ts";
import { drawBatch, inProportion, inRounds } from "./loop.ts";
import { Network } from "./network.ts";
import { CqlPolicy } from "./policy.ts";
import { QLearner, type StepLosses } from "./q-learner.ts";
import { checkLog, sampleEpisodes, stepsThatFit } from "./sample.ts";
import { type CqlSettings, cqlSettings } from "./settings.ts";
import { similarStates, supportedActions } from "./support.ts";
import { timelessView } from "./timeless.ts";
import { buildTransitions, type ValueScale, valueScale } from "./transitions.ts";

/** The options of {@link trainCql}. */
export interface CqlOptions extends Partial<CqlSettings>, JobOptions {
  /** Gradient steps. @defaultValue from 500 to 4,000, by the size of the log and its horizon */
  steps?: number;
  /** Of AdamW. @defaultValue from 0.1 to 3: more for a small log whose states seldom recur */
  weightDecay?: number;
  /** Whether to learn one Q for all steps, where episodes have a time limit. @defaultValue false */
  timeless?: boolean;
  /** The logging policy, if it has been cloned already. It stays the caller's to dispose of. */
  behavior?: ClonedPolicy;
  /** Told of each point on the training curves as it is measured. */
  onPoint?: (point: TrainingPoint) => void;
}

/** One batch's means, in standard deviations of the reward. */
export interface TrainingPoint {
  step: number;
  /** Root mean square. */
  bellmanError: number;
  penalty: number;
  value: number;
}

/** What {@link trainCql} gives. */
export interface CqlTraining {
  /** Greedy among the supported and certain actions, but for its `exploration`. */
  policy: CqlPolicy;
  history: TrainingPoint[];
  /** What it was trained with, including the defaults that depend on the log. */
  settings: CqlSettings & Required<Pick<CqlOptions, "steps" | "weightDecay" | "timeless">>;
}

/**
 * Algorithm 1 of Hery & Wawolangi (2026), steps 1 to 8. States should be scaled to about unit
 * spread, as `@lp/encoding` does.
 *
 * The strength of eq. 4's penalty depends on the unit of the rewards. Here that unit is a multiple
 * of their standard error, σ/√steps, so rescaling them changes nothing, and the pull toward the
 * logged actions fades as the evidence grows.
 */
export async function trainCql(
  fullLog: DecisionLog,
  options: CqlOptions = {},
): Promise<CqlTraining> {
  const given = cqlSettings(options);
  const settings = { ...given, batchSize: usefulBatch(fullLog, given.batchSize) };
  const { members, hidden, batchSize, seed, supportRatio, supportCount } = settings;
  const { onProgress, signal } = options;
  checkLog(fullLog);
  const steps = checkNumber("steps", options.steps ?? defaultSteps(fullLog, settings), {
    integer: true,
    min: 1,
  });
  const random = Random.fromSeed(seed, "cql");
  const sample = sampleEpisodes(fullLog, stepsThatFit(fullLog), random);
  const view = options.timeless ? timelessView(sample, settings.gamma) : undefined;
  const { log = sample, gamma = settings.gamma } = view ?? {};

  const behavior = options.behavior ?? (await cloneBehavior(fullLog, { seed, onProgress, signal }));
  const logging = await behavior.probabilities(statesOf(log)).finally(() => {
    if (!options.behavior) behavior.dispose();
  });
  const neighborhoods = similarStates(log);
  const support = { supportRatio, supportCount };
  const supported = supportedActions(statesOf(log), logging, neighborhoods, support);
  const scale = valueScale(log, gamma);
  const levels = behavior.saved.levels.map((values, feature) =>
    view?.hidden.includes(feature) ? null : values,
  );
  const inputs = { ...log, state: expand(levels, log.state), stateSize: inputCount(levels) };
  const transitions = buildTransitions(inputs, { gamma, members, scale, supported, random });
  const pool = inProportion(transitions.priority, random);

  const temperature =
    standardErrors / Math.sqrt(log.action.length) / (scale.unit / scale.rewardUnit);
  const weightDecay = checkNumber(
    "weightDecay",
    options.weightDecay ?? defaultDecay(inputs, settings),
    { min: 0 },
  );
  const network = new Network(
    { members, inputs: inputs.stateSize, hidden, outputs: log.actions.length },
    seed,
  );
  const learner = new QLearner(network, transitions, { ...settings, temperature, weightDecay });
  const history: TrainingPoint[] = [];
  const schedule = { ...settings, stage: "Learning action values", steps, onProgress, signal };
  try {
    await inRounds(schedule, async (count, learningRate, done) => {
      const draw = (): Int32Array => drawBatch(pool, batchSize, random);
      learner.setLearningRate(learningRate);
      for (let step = 1; step < count; step++) learner.step(draw());
      const losses = await learner.measuredStep(draw());
      if (!isWithinBounds(losses, scale)) throw diverged(done, settings);
      const point = trainingPoint(done, losses, scale);
      history.push(point);
      options.onPoint?.(point);
    });
    const ensemble = await network.export();
    if (!ensemble.weights.every((weight) => Math.abs(weight) < largestWeight))
      throw diverged(steps, settings);
    const { uncertaintyThreshold, exploration } = settings;
    const improvement = { sharpness: sharpest, uncertaintyThreshold, exploration };
    const saved = {
      ensemble,
      levels,
      scale,
      behavior: behavior.saved,
      neighborhoods,
      support,
      improvement,
    };
    const used = { ...settings, steps, weightDecay, timeless: options.timeless ?? false };
    return { policy: new CqlPolicy(saved), history, settings: used };
  } finally {
    learner.dispose();
    network.dispose();
  }
}

function trainingPoint(step: number, losses: StepLosses, scale: ValueScale): TrainingPoint {
  const toRewardUnits = scale.unit / scale.rewardUnit;
  return {
    step,
    bellmanError: toRewardUnits * Math.sqrt(losses.bellmanError),
    penalty: toRewardUnits * losses.penalty,
    value: toRewardUnits * losses.value + scale.center / scale.rewardUnit,
  };
}

/** Whether the values are within ten times what the rewards allow. `NaN` is not. */
function isWithinBounds({ bellmanError, value }: StepLosses, { bound, unit }: ValueScale): boolean {
  return Math.sqrt(bellmanError) + Math.abs(value) < 10 * (bound / unit + 1);
}

/** How many standard errors of the mean reward make the unit of Q in the penalty. */
const standardErrors = 4;

/** Sound weights stay near 1, as the inputs and the targets both have about unit spread. */
const largestWeight = 100;

function diverged(step: number, { learningRate, targetUpdate }: CqlSettings): DivergenceError {
  return new DivergenceError(
    `Training diverged by step ${step}: the action values grew past anything that the rewards allow. Lower learningRate (now ${learningRate}) or targetUpdate (now ${targetUpdate}), or raise conservatism.`,
  );
}
