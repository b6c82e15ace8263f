import type { Policy } from "@lp/core";
import { expectClose, type Law, law } from "./law.ts";
import { type PolicyShape, stateBatch } from "./policies.ts";

const singlePrecision = 1e-4;

/** What a `Policy` must satisfy to be evaluated and served. */
export function policyLaws(policy: Policy, shape: PolicyShape): Law[] {
  const { stateSize, actions } = shape;
  const batches = stateBatch(shape);
  const rowOf = <T extends Float32Array | Uint8Array>(table: T, row: number, width = actions): T =>
    table.slice(row * width, (row + 1) * width) as T;
  return [
    law(
      "gives a distribution, or all zeros where no action is available",
      batches,
      async (batch) => {
        const probabilities = await policy.probabilities(batch);
        expectClose(probabilities.length, batch.rows * actions, 0);
        for (const probability of probabilities) expectClose(probability, Math.abs(probability), 0);
        for (let row = 0; row < batch.rows; row++) {
          const total = rowOf(probabilities, row).reduce((a, b) => a + b);
          expectClose(total, Math.max(...rowOf(batch.mask, row)), singlePrecision);
        }
      },
    ),
    law("never chooses a masked action", batches, async (batch) => {
      const probabilities = await policy.probabilities(batch);
      for (const [at, available] of batch.mask.entries())
        if (!available) expectClose(probabilities[at], 0, 0);
    }),
    law("decides each row alone, the same way every time", batches, async (batch) => {
      const together = (await policy.probabilities(batch)).slice();
      for (let row = 0; row < batch.rows; row++) {
        const alone = await policy.probabilities({
          rows: 1,
          state: rowOf(batch.state, row, stateSize),
          mask: rowOf(batch.mask, row),
        });
        for (const [action, value] of rowOf(together, row).entries())
          expectClose(alone[action], value, singlePrecision);
      }
    }),
    law("leaves its input as it was", batches, async (batch) => {
      const before = [...batch.state, ...batch.mask];
      await policy.probabilities(batch);
      for (const [at, value] of [...batch.state, ...batch.mask].entries())
        expectClose(value, before[at], 0);
    }),
  ];
}
