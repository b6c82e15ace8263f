import type { DecisionLog, StateBatch } from "@lp/core";
import { buildNeighborhoods, findNeighborhood, type Neighborhoods } from "./neighborhoods.ts";

/** When the log says enough about an action for a policy to take it more often. */
export interface SupportRule {
  /** Supported if the logging policy gives it this fraction of its favourite's probability… */
  supportRatio: number;
  /** …or if it was logged this many times in similar states, and is expected to have been. */
  supportCount: number;
}

/** The groups of states that count as similar: a 32nd of the log, and at least 500 steps. */
export function similarStates(log: DecisionLog): Neighborhoods {
  return buildNeighborhoods(log, Math.max(500, log.action.length / 32));
}

/**
 * Marks the supported actions, `[rows, actions]`. An action that `behavior`, the logging policy's
 * `[rows, actions]` probabilities, rules out is never supported.
 *
 * The offline paper asks for μ(a|s) ≥ 0.12, which leaves nothing under a uniform logger of 12
 * actions, and only the favourite under one that explores a tenth of the time.
 */
export function supportedActions(
  batch: StateBatch,
  behavior: Float32Array,
  neighborhoods: Neighborhoods,
  { supportRatio, supportCount }: SupportRule,
): Uint8Array {
  const actionCount = behavior.length / batch.rows;
  const stateSize = batch.state.length / batch.rows;
  const supported = new Uint8Array(behavior.length);
  for (let row = 0; row < batch.rows; row++) {
    const start = row * actionCount;
    const { size, counts } = findNeighborhood(neighborhoods, batch.state, row * stateSize);
    let favourite = 0;
    for (let action = 0; action < actionCount; action++) {
      favourite = Math.max(favourite, behavior[start + action]);
    }
    for (let action = 0; action < actionCount; action++) {
      const probability = behavior[start + action];
      const timesLogged = Math.min(counts[action], probability * size);
      const enough = probability >= supportRatio * favourite || timesLogged >= supportCount;
      supported[start + action] = probability > 0 && enough ? 1 : 0;
    }
  }
  return supported;
}
