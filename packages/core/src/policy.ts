import type { LearningEvent } from "./events.ts";
import type { Random } from "./random.ts";

/** States to decide in. */
export interface StateBatch {
  rows: number;
  /** `[rows, stateSize]` */
  state: Float32Array;
  /** `[rows, actions]`: 1 where the action is available. Without it, all are. */
  mask?: Uint8Array;
}

/** A rule that gives each action a probability in each state. */
export interface Policy {
  /**
   * Returns `[rows, actions]`. Masked actions have probability 0, so a row sums to 1 unless every
   * action in it is masked, when it is all zeros.
   */
  probabilities(batch: StateBatch): Promise<Float32Array>;
}

/** A concrete item to show, or one of the platform's own actions for it to turn into an item. */
export type Choice = { item: string; eventType?: string } | { action: string };

/** Chooses what learners do next, from nothing but their events. `Memory` is one learner's. */
export interface Tutor<Memory = unknown> {
  /** Starts a memory from a learner's earlier events, oldest first. */
  recall(history: readonly LearningEvent[]): Memory;
  /** Adds the learner's next event to their memory. */
  observe(memory: Memory, event: LearningEvent): void;
  /** Chooses for many learners at once, each at their own time in milliseconds. */
  choose(memories: readonly Memory[], times: readonly number[], random: Random): Promise<Choice[]>;
}
