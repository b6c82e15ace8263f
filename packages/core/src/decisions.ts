import type { Columns, TextColumn } from "./columns.ts";

/** A table with one row for each decision, stored row by row. */
export type Matrix = Float32Array | Float64Array;

/** A decision log in file order. A column that the log lacks is left out. */
export interface DecisionColumns extends Columns {
  learner: TextColumn;
  /** Either names, or the numbers 0, 1, … that index `targetProbs` and `q`. */
  action: TextColumn;
  reward: Float64Array;
  episode?: TextColumn;
  step?: Float64Array;
  propensity?: Float64Array;
  terminal?: Uint8Array;
  stateSize: number;
  /** `[rows, stateSize]`, in double precision so that a large offset loses no detail. */
  state: Float64Array;
  /** `[rows, actions]`: 1 where the action was available. Without it, all were. */
  mask?: Uint8Array;
  /** `[rows, actions]` */
  targetProbs?: Float64Array;
  /** `[rows, actions]` */
  q?: Float64Array;
}

/** Decisions grouped into episodes, in flat arrays. Each learner's episodes are adjacent. */
export interface DecisionLog {
  /** Action names; `action` indexes them. */
  actions: readonly string[];
  /** Learner identifiers; `episodeLearner` indexes them. */
  learners: readonly string[];
  /** `[episodes]` */
  episodeLearner: Int32Array;
  /** `[episodes + 1]`: episode `e` is steps `episodeOffsets[e]` up to `episodeOffsets[e + 1]`. */
  episodeOffsets: Int32Array;
  /** `[episodes]`: 1 where the process really ended, 0 where the log cut it off. */
  terminal: Uint8Array;
  /** `[steps]` */
  action: Int32Array;
  /** `[steps]` */
  reward: Float64Array;
  /** `[steps]`: the logged probability of `action`. */
  propensity?: Float64Array;
  stateSize: number;
  /** `[steps, stateSize]` */
  state: Float32Array;
  /** `[steps, actions]`: 1 where the action was available. Without it, all were. */
  mask?: Uint8Array;
  /** `[steps, actions]`: the probabilities of a policy to evaluate. */
  targetProbs?: Matrix;
  /** `[steps, actions]`: that policy's action values. */
  q?: Matrix;
  /** Where the log came from, so that an error can name the place. */
  file?: string;
  /** `[steps]`: each step's row in that file, counted from 1. */
  sourceRow?: Int32Array;
}
