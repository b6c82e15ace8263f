import { type EventColumns, type LearningEvent, LogError, type TextColumn } from "@lp/core";
import {
  eventColumns,
  type NumberColumn,
  pickRows,
  rowError,
  splitSkills,
  usedValues,
} from "./columns.ts";
import { groupRows } from "./group.ts";

/** What a log holds, and what cleaning did to it. */
export interface EventSummary {
  rows: number;
  /** The rows that were kept. */
  events: number;
  learners: number;
  items: number;
  skills: number;
  /** Events with an outcome. */
  answers: number;
  /** The mean outcome of those; `null` where there are none. */
  correctRate: number | null;
  /** Rows left out, by reason. With `events`, they add up to `rows`. */
  dropped: { missingLearner: number; missingTimestamp: number };
  /** Events that were kept, though they lack a value. */
  missing: { item: number; skills: number; outcome: number };
}

/**
 * An event log sorted by learner and time. Learners are numbered in order of first appearance. A
 * code of −1 is the "unknown" token of its column, and a missing number is still `NaN`.
 */
export interface EventLog extends EventColumns {
  /** `[learners + 1]`: learner `l` is rows `learnerOffsets[l]` up to `learnerOffsets[l + 1]`. */
  learnerOffsets: Int32Array;
  summary: EventSummary;
}

/**
 * Drops the rows that lack a learner or a timestamp (Hery & Wawolangi, Table 1) and sorts the rest.
 * Events that share a timestamp keep file order, as do all events of a log with no timestamps.
 * Where nothing has to move, the result shares the input's arrays.
 */
export function cleanEvents(input: EventColumns | readonly LearningEvent[]): EventLog {
  const columns = "learner" in input ? input : eventColumns(input);
  checkOutcomes(columns);
  const time = columns.time?.some(Number.isFinite) ? columns.time : undefined;
  const dropped = { missingLearner: 0, missingTimestamp: 0 };
  const owner = columns.learner.codes.slice();
  for (let row = 0; row < columns.length; row++) {
    if (owner[row] < 0) dropped.missingLearner++;
    else if (time && !Number.isFinite(time[row])) {
      dropped.missingTimestamp++;
      owner[row] = -1;
    }
  }
  const { rows, offsets, codes } = groupRows(owner, columns.learner.values.length, time && [time]);
  if (rows.length === 0) {
    const problem = `none of the ${columns.length} rows is an event with a learner and a time`;
    const remedy = "Give one row for each thing a learner did, with student_id filled in";
    throw new LogError(
      { file: columns.file },
      columns.length === 0 ? "the log has no events" : problem,
      remedy,
    );
  }

  const inPlace = rows.length === columns.length && rows.every((row, index) => row === index);
  const pick = <T extends NumberColumn>(column: T): T =>
    inPlace ? column : pickRows(column, rows);
  const pickText = ({ codes, values }: TextColumn): TextColumn => ({ codes: pick(codes), values });
  const learnerCodes = owner.subarray(0, rows.length);
  for (let learner = 0; learner < codes.length; learner++) {
    learnerCodes.fill(learner, offsets[learner], offsets[learner + 1]);
  }
  const sorted: EventColumns = {
    length: rows.length,
    file: columns.file,
    sourceRow: columns.sourceRow ? pick(columns.sourceRow) : rows.map((row) => row + 1),
    learner: {
      codes: learnerCodes,
      values: Array.from(codes, (code) => columns.learner.values[code]),
    },
    item: pickText(columns.item),
    outcome: pick(columns.outcome),
    time: time && pick(time),
    skills: columns.skills && pickText(columns.skills),
    eventType: columns.eventType && pickText(columns.eventType),
    timeOnTask: columns.timeOnTask && pick(columns.timeOnTask),
    hints: columns.hints && pick(columns.hints),
    course: columns.course && pickText(columns.course),
    clicks: columns.clicks && pick(columns.clicks),
    completed: columns.completed && pick(columns.completed),
    rating: columns.rating && pick(columns.rating),
    action: columns.action && pickText(columns.action),
    propensity: columns.propensity && pick(columns.propensity),
  };
  return { ...sorted, learnerOffsets: offsets, summary: summarize(sorted, dropped) };
}

function checkOutcomes(columns: EventColumns): void {
  const { outcome } = columns;
  for (let row = 0; row < outcome.length; row++) {
    if (outcome[row] < 0 || outcome[row] > 1) {
      const problem = `expected an outcome from 0 to 1, got ${outcome[row]}`;
      throw rowError(columns, row, "correct", problem, "Divide scores by their maximum");
    }
  }
}

function summarize(log: EventColumns, dropped: EventSummary["dropped"]): EventSummary {
  let answers = 0;
  let outcomeSum = 0;
  for (let row = 0; row < log.length; row++) {
    if (Number.isNaN(log.outcome[row])) continue;
    answers++;
    outcomeSum += log.outcome[row];
  }
  const items = usedValues(log.item);
  const skills = log.skills ? usedValues(log.skills) : { values: [], missing: log.length };
  return {
    rows: log.length + dropped.missingLearner + dropped.missingTimestamp,
    events: log.length,
    learners: log.learner.values.length,
    items: items.values.length,
    skills: new Set(skills.values.flatMap(splitSkills)).size,
    answers,
    correctRate: answers > 0 ? outcomeSum / answers : null,
    dropped,
    missing: { item: items.missing, skills: skills.missing, outcome: log.length - answers },
  };
}
