import { type DecisionLog, LogError, type Matrix } from "@lp/core";
import { applyPolicy, describe, pack } from "./pack.ts";

/** One logged decision. A field that one step has, every step must have. */
export interface Step {
  /** The action taken, counted from 0. */
  action: number;
  reward: number;
  /** The probability that the logging policy gave `action`. Without it, it is estimated. */
  propensity?: number;
  /** The target policy's probability of each action. Not needed with the `policy` option. */
  targetProbs?: ArrayLike<number>;
  /** The target policy's value of each action, from a model fitted on other learners. */
  q?: ArrayLike<number>;
  /** What was known before the decision. */
  state?: ArrayLike<number>;
  /** 1 for each action that was available, 0 for the others. */
  mask?: ArrayLike<number>;
  /** The logging policy's probability of each action, for an exact check of support. */
  loggingProbs?: ArrayLike<number>;
}

/** One learner's decisions in one session, in order. */
export interface Episode {
  learner: string | number;
  steps: readonly Step[];
  /** False if the log cut the episode off. @defaultValue true */
  terminal?: boolean;
  /** A group to report on, known before the episode began. */
  stratum?: string;
}

/** A decision log in columns, with what an evaluation can use beside them. Any order will do. */
export interface EvaluationLog extends DecisionLog {
  /** `[steps, actions]`: the logging policy's probabilities, for an exact check of support. */
  loggingProbs?: Matrix;
  /** `[episodes]`: groups to report on, known before each episode began. */
  strata?: readonly (string | undefined)[];
}

/** Episodes as plain objects, or in columns, which are used without copying. */
export type LogInput = readonly Episode[] | EvaluationLog;

/** A policy as a function from a state, and the available actions, to each action's probability. */
export type PolicyFunction = (state: Float32Array, mask?: Uint8Array) => ArrayLike<number>;

/** Converts episodes to columns, and checks that the columns fit together. */
export function toLog(input: LogInput, policy?: PolicyFunction): EvaluationLog {
  if (typeof input !== "object" || input === null || !("length" in input || "action" in input)) {
    const remedy = "Pass an array of { learner, steps }, or a DecisionLog";
    throw new LogError({}, `expected episodes, got ${describe(input)}`, remedy);
  }
  const log = "action" in input ? input : pack(input, policy);
  checkShapes(log);
  return policy ? { ...log, targetProbs: applyPolicy(log, policy) } : log;
}

function checkShapes(log: EvaluationLog): void {
  const rows = log.action.length;
  const episodes = log.episodeLearner.length;
  const cells = rows * log.actions.length;
  const lengths = {
    episodeOffsets: episodes + 1,
    terminal: episodes,
    strata: episodes,
    reward: rows,
    propensity: rows,
    state: rows * log.stateSize,
    mask: cells,
    targetProbs: cells,
    q: cells,
    loggingProbs: cells,
  };
  for (const [column, expected] of Object.entries(lengths)) {
    const length = log[column as keyof typeof lengths]?.length ?? expected;
    if (length === expected) continue;
    const remedy = `The log has ${episodes} episodes, ${rows} steps and ${log.actions.length} actions`;
    throw new LogError({ column }, `expected ${expected} values, got ${length}`, remedy);
  }
  const { episodeOffsets: offsets, episodeLearner, learners } = log;
  let sound = offsets[0] === 0 && offsets[episodes] === rows;
  for (let episode = 0; episode < episodes && sound; episode++) {
    sound = offsets[episode + 1] > offsets[episode] && episodeLearner[episode] in learners;
  }
  if (!sound) {
    const remedy = `Give each a learner and at least one step, with offsets from 0 to ${rows}`;
    throw new LogError({ column: "episodeOffsets" }, "the episodes do not fit the steps", remedy);
  }
}
