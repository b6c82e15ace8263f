import { LpError } from "@lp/core";
import { type LogInput, toLog } from "../log/input.ts";
import { rowsByStep } from "../log/steps.ts";
import { checkStates } from "../log/validate.ts";
import { putRows } from "./folds.ts";
import type { Predict } from "./regressor.ts";
import { takeColumns, takeStates } from "./states.ts";

/** One policy's action values. */
export interface QModel {
  /** `[steps, actions]`: `q` for a log of other learners. It is 0 past the horizon. */
  predict(input: LogInput): Promise<Float64Array>;
}

/** Q for one number of steps to go. */
export interface Stage {
  pooled: Predict;
  correction?: Predict;
}

const rowsAtOnce = 50_000;

/** `stages` run from the last step back. */
export function modelOf(
  stages: readonly Stage[],
  shape: { horizon: number; columns: Int32Array; actionCount: number; stateSize: number },
): QModel {
  const { horizon, columns, actionCount, stateSize } = shape;
  async function predict(input: LogInput): Promise<Float64Array> {
    const log = toLog(input);
    if (log.stateSize !== stateSize || log.actions.length !== actionCount) {
      throw new LpError(
        `FQE was fitted on ${stateSize} features and ${actionCount} actions; got ${log.stateSize} and ${log.actions.length}.`,
      );
    }
    checkStates(log);
    const q = new Float64Array(log.action.length * actionCount);
    const byStep = rowsByStep(log, horizon);
    // Steps too far from the horizon for a stage of their own share the furthest one's pooled fit.
    const far = horizon - stages.length;
    const parts = byStep
      .slice(far)
      .map((rows, index) => ({ rows, ...stages[stages.length - 1 - index] }));
    const distant = Int32Array.from(byStep.slice(0, far).flatMap((rows) => [...rows]));
    for (let first = 0; first < distant.length; first += rowsAtOnce) {
      parts.push({
        rows: distant.subarray(first, first + rowsAtOnce),
        pooled: stages[stages.length - 1].pooled,
      });
    }
    for (const { rows, pooled, correction } of parts) {
      const states = takeColumns(takeStates(log, rows), columns);
      const values = Float64Array.from(await pooled(states));
      const extra = await correction?.(states);
      for (let at = 0; extra && at < values.length; at++) values[at] += extra[at];
      putRows(q, actionCount, rows, values);
    }
    return q;
  }
  return { predict };
}
