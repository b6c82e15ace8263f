import type { Matrix } from "@lp/core";
import type { Cells } from "./states.ts";

/** `[steps, actions]` probabilities seen through `place`, which gives each row's place in them. */
export interface PolicyView {
  probabilities: Matrix;
  place: Int32Array;
}

/**
 * FQE borrows transitions from every step, but must follow each with what the policy does at the
 * step in hand. For discrete states this gives the policy's mean at that step or, where a state does
 * not occur there, at the next step where it does (or else the last). Other states keep their own
 * row's probabilities. Ask for the steps in falling order.
 */
export function policyAtSteps(
  policy: Matrix,
  { cellOf, examples, index }: Cells,
  byStep: readonly Int32Array[],
): (time: number) => PolicyView {
  if (!index) return () => ({ probabilities: policy, place: cellOf });
  const width = policy.length / cellOf.length;
  const probabilities = new Float64Array(examples.length * width);
  function overwrite(rows: Int32Array): void {
    const visits = new Int32Array(examples.length);
    for (const row of rows) {
      const share = 1 / ++visits[cellOf[row]];
      for (let action = 0, at = cellOf[row] * width; action < width; action++, at++) {
        probabilities[at] += share * (policy[row * width + action] - probabilities[at]);
      }
    }
  }
  byStep.forEach(overwrite);
  return (time) => {
    overwrite(byStep[time] ?? new Int32Array(0));
    return { probabilities, place: cellOf };
  };
}
