/**
 * A network is slow to tell apart the few values of a discrete feature, such as a level or a lesson
 * number, when each behaves in its own way. So each such value also gets an input to itself.
 */
import type { DecisionLog } from "@lp/core";

/** For each feature, the values that get an input, in ascending order; `null` hides the feature. */
export type Levels = (number[] | null)[];

const mostValues = 32;
const mostInputs = 128;

/** Finds the features with few values. A state that is mostly continuous is left as it is. */
export function findLevels({ state, stateSize }: DecisionLog): Levels {
  const distinct = Array.from({ length: stateSize }, (_, feature) => {
    const values = new Set<number>();
    for (let at = feature; at < state.length && values.size <= mostValues; at += stateSize)
      values.add(state[at] + 0);
    return values.size <= mostValues ? [...values].sort((a, b) => a - b) : undefined;
  });
  let room = 2 * distinct.filter(Boolean).length >= stateSize ? mostInputs - stateSize : 0;
  return distinct.map((values = []) => {
    if (values.length < 3 || values.length > room) return [];
    room -= values.length;
    return values;
  });
}

export function inputCount(levels: Levels): number {
  return levels.reduce((count, values) => count + (values ? 1 + values.length : 0), 0);
}

/** `[rows, features]` to `[rows, inputs]`. A value between two levels is shared between them. */
export function expand(levels: Levels, state: Float32Array): Float32Array {
  const [size, width] = [levels.length, inputCount(levels)];
  if (levels.every((values) => values?.length === 0)) return state;
  const inputs = new Float32Array((state.length / size) * width);
  for (let from = 0, to = 0; from < state.length; from += size) {
    for (let feature = 0; feature < size; feature++) {
      const value = state[from + feature];
      const values = levels[feature];
      if (!values) continue;
      inputs[to++] = value;
      if (values.length === 0) continue;
      let below = 0;
      while (below < values.length - 2 && values[below + 1] <= value) below++;
      const share = Math.max(
        0,
        Math.min(1, (value - values[below]) / (values[below + 1] - values[below])),
      );
      inputs[to + below] = 1 - share;
      inputs[to + below + 1] = share;
      to += values.length;
    }
  }
  return inputs;
}
