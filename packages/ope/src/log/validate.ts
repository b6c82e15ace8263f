import { LogError } from "@lp/core";
import type { EvaluationLog } from "./input.ts";

/** Below this, the cube of a ratio is too large to sum. */
const smallestPropensity = 1e-90;

export function rowError(
  log: EvaluationLog,
  row: number,
  column: string,
  problem: string,
  remedy: string,
): LogError {
  return new LogError({ file: log.file, row: rowNumber(log, row), column }, problem, remedy);
}

function rowNumber(log: EvaluationLog, row: number): number {
  return log.sourceRow?.[row] ?? row + 1;
}

export function checkNotEmpty(steps: number): void {
  if (steps === 0) throw new LogError({}, "the log has no decisions", "Pass at least one step");
}

/** Checks that every action is one of the log's, and every reward finite. */
export function checkOutcomes(log: EvaluationLog): void {
  const { action, reward } = log;
  const count = log.actions.length;
  for (let row = 0; row < action.length; row++) {
    if (!(action[row] >= 0 && action[row] < count)) {
      const problem = `expected a whole number below ${count}, got ${action[row]}`;
      throw rowError(log, row, "action", problem, "Count actions from 0");
    }
    if (!Number.isFinite(reward[row])) {
      const problem = `expected a finite number, got ${reward[row]}`;
      throw rowError(
        log,
        row,
        "reward",
        problem,
        "Give every decision a reward, 0 if it earned none",
      );
    }
  }
}

/** Returns the propensities if all are probabilities, and otherwise names the rows at fault. */
export function checkPropensities(log: EvaluationLog): Float64Array {
  const { propensity } = log;
  if (!propensity) {
    const remedy = "Log them, or estimate them first with crossFitPropensities";
    throw new LogError({ file: log.file, column: "propensity" }, "there are none", remedy);
  }
  const faults: number[] = [];
  for (let row = 0; row < propensity.length; row++) {
    if (!(propensity[row] >= smallestPropensity && propensity[row] <= 1)) faults.push(row);
  }
  if (faults.length === 0) return propensity;
  const others = faults.slice(1, 10).map((row) => `row ${rowNumber(log, row)}`);
  if (faults.length > 10) others.push(`${faults.length - 10} more`);
  const also = others.length > 0 ? ` (also at fault: ${others.join(", ")})` : "";
  const problem = `expected a probability in (0, 1], got ${propensity[faults[0]]}${also}`;
  const remedy =
    "Log the probability that the policy gave the action it took, or leave propensities out to have them estimated";
  throw rowError(log, faults[0], "propensity", problem, remedy);
}

export function checkStates(log: EvaluationLog): void {
  const { state, stateSize } = log;
  for (let index = 0; index < state.length; index++) {
    if (Number.isFinite(state[index])) continue;
    const problem = `expected a finite number, got ${state[index]}`;
    const column = `state_${index % stateSize}`;
    throw rowError(log, Math.floor(index / stateSize), column, problem, "Fill in missing features");
  }
}

/** Checks all that a model is fitted to. */
export function checkForFitting(log: EvaluationLog): void {
  checkNotEmpty(log.action.length);
  checkOutcomes(log);
  checkStates(log);
}
