import type { Columns, TextColumn } from "./columns.ts";

/** One thing that a learner did. */
export interface LearningEvent {
  learner: string;
  item: string;
  /** From 0 (wrong) to 1 (right); left out where nothing was assessed. */
  outcome?: number;
  /** Milliseconds since 1970, UTC. */
  time?: number;
  skills?: readonly string[];
  /** `attempt`, `hinted_item`, `worked_example`, `instruction`, or the platform's own word. */
  eventType?: string;
  /** Seconds. */
  timeOnTask?: number;
  /** Hints that the learner asked for. */
  hints?: number;
  course?: string;
  clicks?: number;
  /** From 0 to 1. */
  completed?: number;
  rating?: number;
  /** The platform's name for the choice that led to this event. */
  action?: string;
  /** The probability with which the platform chose `action`. */
  propensity?: number;
}

/**
 * An event log in file order, with one column for each field of {@link LearningEvent}.
 * A missing number is `NaN`, and a column that the log lacks is left out.
 */
export interface EventColumns extends Columns {
  learner: TextColumn;
  item: TextColumn;
  outcome: Float32Array;
  time?: Float64Array;
  /** Each value is one event's skills, joined by {@link skillSeparator}. */
  skills?: TextColumn;
  eventType?: TextColumn;
  timeOnTask?: Float32Array;
  hints?: Float32Array;
  course?: TextColumn;
  clicks?: Float32Array;
  completed?: Float32Array;
  rating?: Float32Array;
  action?: TextColumn;
  propensity?: Float64Array;
}

/** What parts the skills of one event or item, in a file and in a column. */
export const skillSeparator = ";";
