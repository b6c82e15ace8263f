import type { StepOutcome } from "@lp/core";
import type { EventLog } from "../clean.ts";
import { kinds } from "./actions.ts";
import type { EventEncoding } from "./encoding.ts";
import type { Inventory } from "./inventory.ts";
import {
  Assessment,
  isDecision,
  LearnerMemory,
  openSession,
  remember,
  startsSession,
} from "./memory.ts";
import { type Observation, rowReader } from "./observation.ts";

/** What to do at each point of a learner's history. */
export interface Visitor {
  /** At a decision, with `memory` as it stood before `event`. */
  decide?(memory: LearnerMemory, event: Observation, row: number): void;
  /** After any event has been remembered. */
  observe?(
    memory: LearnerMemory,
    event: Observation,
    assessment: Assessment,
    decision: boolean,
  ): void;
  /** After a session. `continued` is left out where the log cannot tell. */
  close?(terminal: boolean, continued: boolean | undefined): void;
}

/**
 * Returns a function that replays one learner's rows, `start` up to `end`. A learner who was still
 * within a session's gap of `exportTime` had not left: that session was cut off.
 */
export function historyWalker(
  inventory: Inventory,
  log: EventLog,
  exportTime: number,
  visitor: Visitor,
): (start: number, end: number) => void {
  const { encoding } = inventory;
  const read = rowReader(inventory, log);
  const assessment = new Assessment();
  const gap = log.time ? (encoding.sessionGapMinutes ?? Number.NaN) * 60_000 : Number.NaN;
  const timed = !Number.isNaN(gap);
  return (start: number, end: number): void => {
    const memory = new LearnerMemory(encoding);
    for (let row = start; row < end; row++) {
      const event = read(row);
      if (startsSession(encoding, memory, event.time, event.course)) {
        // To move straight on to another course ends the session, but is not to leave.
        if (row > start)
          visitor.close?.(timed, timed ? event.time - memory.lastTime <= gap : undefined);
        openSession(encoding, memory, event.time);
      }
      const decision = isDecision(memory, event);
      if (decision) visitor.decide?.(memory, event, row);
      remember(encoding, memory, event, assessment);
      visitor.observe?.(memory, event, assessment, decision);
    }
    const left = exportTime - memory.lastTime > gap;
    visitor.close?.(left || !timed, left ? false : undefined);
  };
}

/** The latest time in a log, which stands for the time of its export. */
export function lastTimeOf({ time, learnerOffsets }: EventLog): number {
  let latest = -Infinity;
  for (let learner = 1; time && learner < learnerOffsets.length; learner++) {
    latest = Math.max(latest, time[learnerOffsets[learner] - 1]);
  }
  return latest;
}

/** An event as a reward sees it, were the learner to go on afterwards. */
export class ObservedStep implements StepOutcome {
  outcome: number | undefined;
  expected: number;
  taught: number;
  aided: boolean;
  relativeTime: number | undefined;
  continued: boolean | undefined = true;
  expectedContinuation: number;

  constructor(encoding: EventEncoding, event: Observation, assessment: Assessment) {
    this.outcome = Number.isNaN(event.outcome) ? undefined : event.outcome;
    this.expected = assessment.expected;
    this.taught = assessment.taught;
    this.aided = assessment.kind !== kinds.attempt;
    this.relativeTime = Number.isNaN(event.relativeTime) ? undefined : event.relativeTime;
    this.expectedContinuation = encoding.continuation;
  }
}
