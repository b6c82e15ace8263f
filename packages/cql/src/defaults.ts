/** The settings whose defaults depend on the log. */
import type { DecisionLog } from "@lp/core";
import { distinctShare } from "./distinct.ts";
import type { CqlSettings } from "./settings.ts";

/** A batch of more than an eighth of the log only repeats its rows, at the cost of a large one. */
export function usefulBatch({ action }: DecisionLog, batchSize: number): number {
  return Math.min(batchSize, Math.max(32, 2 ** Math.ceil(Math.log2(action.length / 16))));
}

/** Enough for value to travel back along an episode, without going over a small log too often. */
export function defaultSteps(
  { action, terminal }: DecisionLog,
  { gamma, targetUpdate, batchSize }: CqlSettings,
): number {
  const reach = Math.min(action.length / terminal.length, 1 / (1 - gamma));
  const wanted = Math.max(reach / targetUpdate, (2 * action.length) / batchSize);
  const tolerable = (50 * action.length) / batchSize;
  return Math.round(Math.max(500, Math.min(4000, 500 + wanted, tolerable)));
}

/**
 * Weights fade over 1 / (rate × decay) steps. Making that about one pass over the log keeps the
 * networks from memorizing noisy rewards. States that recur average their own noise, and need less.
 */
export function defaultDecay(
  { action, state }: DecisionLog,
  { batchSize, learningRate }: CqlSettings,
): number {
  const onePass = batchSize / (learningRate * action.length);
  return Math.max(0.1, Math.min(3, onePass) * Math.sqrt(distinctShare(state, action.length)));
}
