import { checkNumber, OptionError, type Policy, type StateBatch } from "@lp/core";
import type { Branch } from "./process.ts";

/** What dynamic programming needs to know. A *cell* is a step and a state: `step × states + state`. */
export interface Dynamics {
  horizon: number;
  gamma: number;
  actions: readonly string[];
  /** Equally likely first states. */
  starts: readonly number[];
  /** `[states][actions]` */
  branches: readonly Branch<number>[][][];
  /** The chance, after each step, that the log stops although the learner carries on. */
  cutOffHazard: number;
  /** What a log shows of each cell. */
  cells: StateBatch;
}

/** `[cells, actions]`: a policy's probabilities. */
export type PolicyTable = Float32Array | Float64Array;

/** Which return is meant. */
export interface ValueOptions {
  /** @defaultValue the problem's */
  gamma?: number;
  /** Only this many steps count. @defaultValue the problem's */
  horizon?: number;
}

/** What a policy is truly worth. */
export interface ExactValue {
  /** The expected discounted return of an episode. */
  value: number;
  /** `[cells, actions]`: the return from taking an action, and following the policy after it. */
  q: Float64Array;
}

/**
 * Backward induction: Qₜ(s, a) = Σ p (r + γ (1 − c) Vₜ₊₁(s′)), with c the cut-off hazard, since an
 * evaluation treats the last logged step as the end. `cellValue` turns a row of Q into V.
 */
function induce(
  problem: Dynamics,
  { gamma = problem.gamma, horizon = problem.horizon }: ValueOptions,
  cellValue: (q: Float64Array, offset: number) => number,
): ExactValue {
  checkNumber("gamma", gamma, { min: 0, max: 1 });
  checkNumber("horizon", horizon, { min: 1, integer: true });
  const { branches, starts } = problem;
  const actionCount = problem.actions.length;
  const discount = gamma * (1 - problem.cutOffHazard);
  const q = new Float64Array(problem.cells.rows * actionCount);
  let values: number[] = branches.map(() => 0);
  for (let step = Math.min(horizon, problem.horizon) - 1; step >= 0; step--) {
    const later = values;
    values = branches.map((byAction, state) => {
      const offset = (step * branches.length + state) * actionCount;
      for (let action = 0; action < actionCount; action++) {
        for (const { probability, reward, next } of byAction[action]) {
          const future = next === undefined ? 0 : discount * later[next];
          q[offset + action] += probability * (reward + future);
        }
      }
      return cellValue(q.subarray(offset, offset + actionCount), offset);
    });
  }
  return { value: starts.reduce((sum, state) => sum + values[state], 0) / starts.length, q };
}

/** A policy's exact value and action values. */
export function exactValue(
  problem: Dynamics,
  policy: PolicyTable,
  options: ValueOptions = {},
): ExactValue {
  const expected = problem.cells.rows * problem.actions.length;
  if (policy.length !== expected) {
    throw new OptionError(
      `The policy must have ${expected} probabilities, one for each cell and action; got ${policy.length}.`,
    );
  }
  return induce(problem, options, (q, offset) =>
    q.reduce((sum, value, action) => sum + policy[offset + action] * value, 0),
  );
}

/** Asks `policy` about every cell. Its actions must be in the order of `problem.actions`. */
export function tabulate(problem: Dynamics, policy: Policy): Promise<PolicyTable> {
  return policy.probabilities(problem.cells);
}

/** The policy of highest value. Actions that tie share their probability. */
export function bestPolicy(problem: Dynamics, options: ValueOptions = {}): Float64Array {
  const { q } = induce(problem, options, (row) => Math.max(...row));
  const actionCount = problem.actions.length;
  for (let offset = 0; offset < q.length; offset += actionCount) {
    const row = q.subarray(offset, offset + actionCount);
    const enough = Math.max(...row) - 1e-12;
    const ties = row.filter((value) => value >= enough).length;
    row.set(row.map((value) => (value >= enough ? 1 / ties : 0)));
  }
  return q;
}

/** The policy that maximises the next reward alone. */
export function greedyPolicy(problem: Dynamics): Float64Array {
  return bestPolicy(problem, { gamma: 0 });
}

/** (1 − `share`) × `from` + `share` × `to` */
export function mixPolicies(from: PolicyTable, to: PolicyTable, share: number): Float64Array {
  checkNumber("share", share, { min: 0, max: 1 });
  return Float64Array.from(from, (value, index) => (1 - share) * value + share * to[index]);
}
