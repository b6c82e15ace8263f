import { type DecisionColumns, type LearningEvent, skillSeparator } from "@lp/core";
import type { Platform } from "../platform/platform.ts";

/** Simulated text never holds a comma, a quote or a line break, so nothing needs quoting. */
type Field = string | number | undefined;

/** Each column's name, and how to read it from a row. */
type Layout<Row> = Record<string, (row: Row) => Field>;

export function csvHeader<Row>(layout: Layout<Row>): string {
  return `${Object.keys(layout).join(",")}\n`;
}

export function csvRows<Row>(layout: Layout<Row>, rows: Iterable<Row>): string {
  const readers = Object.values(layout);
  const fields: Field[] = [];
  const lines: string[] = [];
  for (const row of rows) {
    for (let column = 0; column < readers.length; column++) fields[column] = readers[column](row);
    lines.push(fields.join(","));
  }
  lines.push("");
  return lines.join("\n");
}

const minute = 60_000;
const hour = 60 * minute;
const twoDigits = (value: number): string => `${Math.floor(value)}`.padStart(2, "0");

/** ISO 8601, to the second. `toISOString` is slow, so it is called only when the hour changes. */
function timestampWriter(): (time: number) => string {
  let start = Number.NaN;
  let prefix = "";
  return (time) => {
    const rest = time % hour;
    if (time - rest !== start) {
      start = time - rest;
      prefix = new Date(start).toISOString().slice(0, -"00:00.000Z".length);
    }
    return `${prefix}${twoDigits(rest / minute)}:${twoDigits((rest % minute) / 1000)}Z`;
  };
}

export function eventLayout(platform: Platform, propensities: boolean): Layout<LearningEvent> {
  const signals: Layout<LearningEvent> =
    platform.curriculum.kind === "exercise"
      ? { correct: (event) => event.outcome, hint_count: (event) => event.hints }
      : {
          score: (event) => event.outcome,
          clicks: (event) => event.clicks,
          completed: (event) => event.completed,
          rating: (event) => event.rating,
        };
  const choices: Layout<LearningEvent> = {
    action: (event) => event.action,
    propensity: (event) => event.propensity,
  };
  const timestamp = timestampWriter();
  return {
    student_id: (event) => event.learner,
    timestamp: (event) => timestamp(event.time ?? 0),
    content_id: (event) => event.item,
    skills: (event) => event.skills?.join(skillSeparator),
    course_id: (event) => event.course,
    event_type: (event) => event.eventType,
    time_on_task: (event) => event.timeOnTask,
    ...signals,
    ...(propensities ? choices : {}),
  };
}

/** Rows are indexes into `columns`. */
export function decisionLayout(columns: DecisionColumns): Layout<number> {
  const { learner, propensity, stateSize, state } = columns;
  const layout: Layout<number> = {
    student_id: (row) => learner.values[learner.codes[row]],
    episode: (row) => columns.episode?.codes[row],
    step: (row) => columns.step?.[row],
    action: (row) => columns.action.codes[row],
    reward: (row) => columns.reward[row],
    terminal: (row) => columns.terminal?.[row],
  };
  if (propensity) layout.propensity = (row) => propensity[row];
  for (let feature = 0; feature < stateSize; feature++) {
    layout[`state_${feature}`] = (row) => state[row * stateSize + feature];
  }
  return layout;
}

export function catalogCsv({ catalog }: Platform): string {
  const layout: Layout<Platform["catalog"][number]> = {
    content_id: (item) => item.id,
    skills: (item) => item.skills.join(skillSeparator),
    difficulty: (item) => item.difficulty,
    type: (item) => item.type,
    title: (item) => item.title,
  };
  return csvHeader(layout) + csvRows(layout, catalog);
}

export function prerequisitesCsv({ prerequisites }: Platform): string {
  const layout: Layout<Platform["prerequisites"][number]> = {
    prerequisite: (link) => link.prerequisite,
    skill: (link) => link.skill,
  };
  return csvHeader(layout) + csvRows(layout, prerequisites);
}
