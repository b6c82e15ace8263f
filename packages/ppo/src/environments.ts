import { type Environment, OptionError, type StepResult } from "@lp/core";
import type { Observation } from "./observations.ts";

type Awaitable<T> = T | Promise<T>;

/**
 * Many episodes at once, each in a numbered slot, so that one call to a model can serve them all.
 * Results come in the order of `slots`. If an episode depends only on its seed and its actions,
 * training repeats and resumes exactly.
 */
export interface BatchedEnvironment<Seen extends Observation = Observation> {
  readonly size: number;
  reset(slots: readonly number[], seeds: readonly number[]): Awaitable<Seen[]>;
  step(slots: readonly number[], actions: readonly number[]): Awaitable<StepResult<Seen>[]>;
}

/** A batched environment, or separate ones to be run side by side. */
export type Environments<Seen extends Observation = Observation> =
  | BatchedEnvironment<Seen>
  | readonly Environment<Seen>[];

export function batched<Seen extends Observation>(
  given: Environments<Seen>,
): BatchedEnvironment<Seen> {
  if ("size" in given) return given;
  if (!Array.isArray(given) || new Set(given).size < given.length) {
    throw new OptionError("Give a list of separate environments, or one batched environment.");
  }
  return {
    size: given.length,
    reset: (slots, seeds) => slots.map((slot, at) => given[slot].reset({ seed: seeds[at] })),
    step: (slots, actions) => slots.map((slot, at) => given[slot].step(actions[at])),
  };
}
