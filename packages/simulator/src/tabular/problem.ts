import { checkNumber, OptionError, withDefaults } from "@lp/core";
import { namedRules } from "./named.ts";
import { type Branch, enumerate, oneHot, type Rules, withChance } from "./process.ts";
import { randomRules } from "./random-rules.ts";
import { bestPolicy, type Dynamics, mixPolicies } from "./solve.ts";

/** One of {@link problemNames}. */
export type ProblemName = keyof typeof namedRules;

/** The names that {@link tabularProblem} knows. */
export const problemNames = Object.keys(namedRules) as ProblemName[];

/** Options of {@link tabularProblem}. */
export interface ProblemOptions {
  /** The most steps in an episode, up to 1,000. @defaultValue the problem's own */
  horizon?: number;
  /** @defaultValue 0.95 */
  gamma?: number;
  /** The share of the logger's choices that are uniformly random. @defaultValue 0.5 */
  exploration?: number;
  /** The share of its other choices that are the best, not its rule of thumb. @defaultValue 0 */
  quality?: number;
  /** The chance that a learner really leaves after any step, whatever was done. @defaultValue 0 */
  dropout?: number;
  /** The chance that the log cuts off an episode that would reach the horizon. @defaultValue 0 */
  cutOff?: number;
  /** With `false`, every action has the average effect of all. @defaultValue true */
  actionsMatter?: boolean;
  /**
   * Whether the step's number, from 0, is the last feature. Without it, a policy that sees only
   * features may be unable to equal the best. @defaultValue true, past a horizon of 1
   */
  showStep?: boolean;
}

/** A finite process with a logging policy, in which any policy's value can be found exactly. */
export interface TabularProblem extends Dynamics {
  description: string;
  stateSize: number;
  /** The standard deviation of the Gaussian noise on each reward. */
  noise: number;
  /** `[cells, actions]`: the logging policy. */
  logger: Float64Array;
}

/** A named problem or, given a number, the member of a random family with that seed. */
export function tabularProblem(
  which: ProblemName | number,
  options: ProblemOptions = {},
): TabularProblem {
  const rules = rulesOf(which);
  const horizon = options.horizon ?? rules.horizon;
  checkNumber("horizon", horizon, { min: 1, max: 1000, integer: true });
  const shares = { gamma: 0.95, exploration: 0.5, quality: 0, dropout: 0, cutOff: 0 };
  const settings = withDefaults({ ...shares, actionsMatter: true, showStep: horizon > 1 }, options);
  for (const name of Object.keys(shares) as (keyof typeof shares)[]) {
    checkNumber(name, settings[name], { min: 0, max: 1 });
  }

  const { states, starts, branches } = enumerate(rules);
  const cells = Array.from({ length: horizon }, (_, step) =>
    states.map((state) => ({ step, state })),
  ).flat();
  const features = cells.flatMap(({ step, state }) =>
    settings.showStep ? [...rules.features(state), step] : rules.features(state),
  );
  const dynamics: Dynamics = {
    horizon,
    gamma: settings.gamma,
    actions: rules.actions,
    starts,
    branches: branches.map((byAction) =>
      (settings.actionsMatter ? byAction : averaged(byAction)).map((ways) =>
        withDropout(ways, settings.dropout),
      ),
    ),
    cutOffHazard: horizon > 1 ? 1 - (1 - settings.cutOff) ** (1 / (horizon - 1)) : 0,
    cells: { rows: cells.length, state: Float32Array.from(features) },
  };

  const actionCount = rules.actions.length;
  const habit = Float64Array.from(
    cells.flatMap(({ state }) => oneHot(rules.habit(state), actionCount)),
  );
  const intended = mixPolicies(habit, bestPolicy(dynamics), settings.quality);
  const uniform = habit.map(() => 1 / actionCount);
  return {
    ...dynamics,
    description: rules.description,
    stateSize: features.length / cells.length,
    noise: rules.noise,
    logger: mixPolicies(intended, uniform, settings.exploration),
  };
}

function rulesOf(which: ProblemName | number): Rules {
  if (typeof which === "number") return randomRules(which);
  if (problemNames.includes(which)) return namedRules[which];
  throw new OptionError(
    `There is no problem named ${JSON.stringify(which)}. Choose from ${problemNames.join(", ")}, or give a seed.`,
  );
}

function averaged(byAction: Branch<number>[][]): Branch<number>[][] {
  const pooled = withChance(1 / byAction.length, byAction.flat());
  return byAction.map(() => pooled);
}

function withDropout(branches: Branch<number>[], dropout: number): Branch<number>[] {
  if (dropout === 0) return branches;
  const leaving: Branch<number>[] = branches.map((branch) => ({ ...branch, next: undefined }));
  return [...withChance(1 - dropout, branches), ...withChance(dropout, leaving)];
}
