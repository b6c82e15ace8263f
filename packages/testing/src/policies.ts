import type { Policy, StateBatch } from "@lp/core";
import fc from "fast-check";
import { number } from "./values.ts";

/** How many features a policy reads, and how many actions it chooses among. */
export interface PolicyShape {
  stateSize: number;
  actions: number;
}

function list<T>(item: fc.Arbitrary<T>, length: number): fc.Arbitrary<T[]> {
  return fc.array(item, { minLength: length, maxLength: length });
}

/** Batches of states with masks, some of which allow no action at all. */
export function stateBatch({
  stateSize,
  actions,
}: PolicyShape): fc.Arbitrary<Required<StateBatch>> {
  const row = fc.record({ state: list(number(-5, 5), stateSize), mask: list(fc.nat(1), actions) });
  return fc.array(row, { minLength: 1, maxLength: 9 }).map((rows) => ({
    rows: rows.length,
    state: Float32Array.from(rows.flatMap(({ state }) => state)),
    mask: Uint8Array.from(rows.flatMap(({ mask }) => mask)),
  }));
}

/** Softmax policies that are linear in the state, from near uniform to near greedy. */
export function policy({ stateSize, actions }: PolicyShape): fc.Arbitrary<Policy> {
  return list(list(number(-2, 2), stateSize + 1), actions).map((weights) => ({
    weights, // So that a counterexample shows them.
    async probabilities({ rows, state, mask }: StateBatch): Promise<Float32Array> {
      const out = new Float32Array(rows * actions);
      for (let row = 0; row < rows; row++) {
        const logits = weights.map(([bias, ...slopes], action) =>
          mask?.[row * actions + action] === 0
            ? -Infinity
            : slopes.reduce(
                (sum, slope, column) => sum + slope * state[row * stateSize + column],
                bias,
              ),
        );
        const largest = Math.max(...logits);
        if (largest === -Infinity) continue;
        const odds = logits.map((logit) => Math.exp(logit - largest));
        const total = odds.reduce((sum, value) => sum + value);
        out.set(
          odds.map((value) => value / total),
          row * actions,
        );
      }
      return out;
    },
  }));
}
