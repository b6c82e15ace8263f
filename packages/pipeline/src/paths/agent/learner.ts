import type { LearnerState } from "@lp/candidates";
import { copyMemory, type Memory, type StateEncoder } from "@lp/state-encoder";

/** What the agent needs of a frozen state encoder. */
export type PathEncoder = Pick<
  StateEncoder,
  | "architecture"
  | "knowledge"
  | "catalog"
  | "embed"
  | "recall"
  | "observe"
  | "forecast"
  | "encode"
  | "export"
>;

/** What a path is for, by name. */
export interface PathRequest {
  /** Skills to reach. @defaultValue all */
  goal?: readonly string[];
  /** The only items that may be offered. @defaultValue all */
  allowed?: Iterable<string>;
  /** Now, in milliseconds. @defaultValue the time of the latest event */
  time?: number;
}

/** One learner, as the agent remembers them. Plain data. */
export interface PathMemory extends Pick<LearnerState, "goal" | "allowed"> {
  memory: Memory;
  time?: number;
  /** The latest item's number, or −1. */
  previous: number;
  errorsInRow: number;
}

/** A copy that can take other events, leaving `learner` as it is. */
export function copyPathMemory(learner: PathMemory): PathMemory {
  return { ...learner, memory: copyMemory(learner.memory) };
}
