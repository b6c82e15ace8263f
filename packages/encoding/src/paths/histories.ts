import { type LearningEvent, type TextColumn, withDefaults } from "@lp/core";
import { cleanEvents, type EventLog } from "../clean.ts";
import { splitSkills } from "../columns.ts";
import { parts, type SplitOptions, splitShares } from "../split.ts";

/** One learner's events as plain objects, oldest first. An unknown item has the id `""`. */
export function historyOf(log: EventLog, learner: number): LearningEvent[] {
  const history: LearningEvent[] = [];
  const skillsOf = new Map<string, string[]>();
  for (let row = log.learnerOffsets[learner]; row < log.learnerOffsets[learner + 1]; row++) {
    const joined = textAt(log.skills, row);
    if (joined !== undefined && !skillsOf.has(joined)) skillsOf.set(joined, splitSkills(joined));
    history.push({
      learner: log.learner.values[learner],
      item: textAt(log.item, row) ?? "",
      outcome: numberAt(log.outcome, row),
      time: numberAt(log.time, row),
      skills: joined === undefined ? undefined : skillsOf.get(joined),
      eventType: textAt(log.eventType, row),
      timeOnTask: numberAt(log.timeOnTask, row),
      hints: numberAt(log.hints, row),
      course: textAt(log.course, row),
      clicks: numberAt(log.clicks, row),
      completed: numberAt(log.completed, row),
      rating: numberAt(log.rating, row),
      action: textAt(log.action, row),
      propensity: numberAt(log.propensity, row),
    });
  }
  return history;
}

/** The events of `log` that `keep` accepts, of which there must be some. Learners are renumbered. */
export function selectEvents(
  log: EventLog,
  keep: (learner: number, row: number) => boolean,
): EventLog {
  const codes = log.learner.codes.map((learner, row) => (keep(learner, row) ? learner : -1));
  const selected = cleanEvents({ ...log, learner: { codes, values: log.learner.values } });
  const dropped = { missingLearner: 0, missingTimestamp: 0 };
  return { ...selected, summary: { ...selected.summary, rows: selected.length, dropped } };
}

/**
 * Gives each event one of {@link parts}: a learner's earliest events train, the next validate and
 * the last test (Xu & Yin, section 4.1). The shares default to the paper's 0.15 each, and are
 * rounded so that everyone's first event trains.
 */
export function splitInTime(log: EventLog, options?: SplitOptions): Uint8Array {
  const { validation, test } = splitShares(withDefaults({ validation: 0.15, test: 0.15 }, options));
  const part = new Uint8Array(log.length).fill(parts.train);
  for (let learner = 0; learner < log.learner.values.length; learner++) {
    const [start, end] = log.learnerOffsets.subarray(learner, learner + 2);
    const last = (share: number): number =>
      Math.max(start + 1, end - Math.round(share * (end - start)));
    part.fill(parts.validation, last(validation + test), end).fill(parts.test, last(test), end);
  }
  return part;
}

function textAt(column: TextColumn | undefined, row: number): string | undefined {
  return column && column.codes[row] >= 0 ? column.values[column.codes[row]] : undefined;
}

function numberAt(column: ArrayLike<number> | undefined, row: number): number | undefined {
  return column && !Number.isNaN(column[row]) ? column[row] : undefined;
}
