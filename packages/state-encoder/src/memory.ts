import { copyKnowledge, type KnowledgeModel } from "./knowledge/model.ts";
import { newTraces, type Step, type Traces } from "./steps.ts";
import { copyTally } from "./tally.ts";

/** One learner, as a {@link StateEncoder} remembers them. Plain data. */
export interface Memory extends Traces {
  /** Steps that the network has yet to read. `undefined` is the one that starts every history. */
  pending: (Step | undefined)[];
  /** How many steps it has read, and what the last `window` of them left, oldest first. */
  steps: number;
  carried: Float32Array;
  /** The state after those steps, and what it adds to the logit of each skill's mastery. */
  state: Float32Array;
  shift: Float32Array;
}

// These arrays are replaced and never written to, so that copies of a memory can share them.
const none = new Float32Array();

export function newMemory(model: KnowledgeModel, window: number): Memory {
  return {
    ...newTraces(model, window),
    pending: [undefined],
    steps: 0,
    carried: none,
    state: none,
    shift: none,
  };
}

/** A copy that can take other events, leaving `memory` as it is. */
export function copyMemory(memory: Memory): Memory {
  const { knowledge, tally, observations, pending } = memory;
  return {
    ...memory,
    knowledge: copyKnowledge(knowledge),
    tally: copyTally(tally),
    observations: { ...observations, rows: observations.rows.slice() },
    pending: [...pending],
  };
}
