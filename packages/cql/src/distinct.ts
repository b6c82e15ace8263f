/** A table of states, and each step's row in it. */
export interface StateTable {
  /** `[size, inputs]` */
  states: Float32Array;
  size: number;
  /** `[steps]` */
  rowOf: Int32Array;
}

/** Lists each distinct state once if there are at most `limit`, and otherwise lists every step's. */
export function tabulateStates(state: Float32Array, steps: number, limit: number): StateTable {
  const width = state.length / steps;
  const keyOf = keys(state, width);
  const rows = new Map<number, number>();
  const rowOf = new Int32Array(steps);
  const states = new Float32Array(limit * width);
  for (let step = 0; step < steps; step++) {
    const key = keyOf(step);
    if (!rows.has(key)) {
      if (rows.size === limit)
        return { states: state, size: steps, rowOf: rowOf.map((_, row) => row) };
      states.set(state.subarray(step * width, (step + 1) * width), rows.size * width);
      rows.set(key, rows.size);
    }
    rowOf[step] = rows.get(key) as number;
  }
  return { states: states.slice(0, rows.size * width), size: rows.size, rowOf };
}

const stepsCounted = 100_000;

/** About what share of the steps are in a state that no earlier step was in. */
export function distinctShare(state: Float32Array, steps: number): number {
  const keyOf = keys(state, state.length / steps);
  const count = Math.min(steps, stepsCounted);
  return new Set(Array.from({ length: count }, (_, step) => keyOf(step))).size / count;
}

/** Sines of distinct integers have no rational relation, so different states get different keys. */
function keys(state: Float32Array, width: number): (step: number) => number {
  const weights = Float64Array.from({ length: width }, (_, input) => Math.sin(input + 1));
  return (step) => {
    let key = 0;
    for (let input = 0; input < width; input++) key += weights[input] * state[step * width + input];
    return key;
  };
}
