import {
  type Columns,
  type EventColumns,
  type LearningEvent,
  LogError,
  skillSeparator,
  type TextColumn,
  textColumn,
} from "@lp/core";

/** Packs plain events into columns. A field that no event has gets no column. */
export function eventColumns(events: readonly LearningEvent[]): EventColumns {
  const has = (field: keyof LearningEvent): boolean =>
    events.some((event) => event[field] !== undefined);
  const text = (field: "eventType" | "course" | "action"): TextColumn | undefined =>
    has(field) ? textColumn(events.map((event) => event[field])) : undefined;
  const single = (
    field: "timeOnTask" | "hints" | "clicks" | "completed" | "rating",
  ): Float32Array | undefined =>
    has(field) ? Float32Array.from(events, (event) => event[field] ?? Number.NaN) : undefined;
  const double = (field: "time" | "propensity"): Float64Array | undefined =>
    has(field) ? Float64Array.from(events, (event) => event[field] ?? Number.NaN) : undefined;
  return {
    length: events.length,
    learner: textColumn(events.map((event) => event.learner)),
    item: textColumn(events.map((event) => event.item)),
    outcome: Float32Array.from(events, (event) => event.outcome ?? Number.NaN),
    time: double("time"),
    skills: has("skills")
      ? textColumn(events.map((event) => event.skills?.join(skillSeparator)))
      : undefined,
    eventType: text("eventType"),
    timeOnTask: single("timeOnTask"),
    hints: single("hints"),
    course: text("course"),
    clicks: single("clicks"),
    completed: single("completed"),
    rating: single("rating"),
    action: text("action"),
    propensity: double("propensity"),
  };
}

/** The distinct skills in one value of a `skills` column, in the order written. */
export function splitSkills(joined: string): string[] {
  const skills = joined.split(skillSeparator).map((skill) => skill.trim());
  return [...new Set(skills)].filter((skill) => skill !== "");
}

export type NumberColumn = Float32Array | Float64Array | Int32Array | Uint8Array;

/** A copy of `column` with the given rows, in their order. */
export function pickRows<T extends NumberColumn>(column: T, rows: Int32Array, width = 1): T {
  const picked = new (column.constructor as new (length: number) => T)(rows.length * width);
  for (let index = 0, to = 0; index < rows.length; index++) {
    for (let from = rows[index] * width, end = from + width; from < end; from++) {
      picked[to++] = column[from];
    }
  }
  return picked;
}

/** The error for a bad value at index `row` of `columns`. */
export function rowError(
  columns: Columns,
  row: number,
  column: string,
  problem: string,
  remedy: string,
): LogError {
  const place = { file: columns.file, row: columns.sourceRow?.[row] ?? row + 1, column };
  return new LogError(place, problem, remedy);
}

/** Refuses a propensity outside (0, 1] at index `row` of `columns`. */
export function checkPropensity(columns: Columns, row: number, value: number): void {
  if (value > 0 && value <= 1) return;
  const problem = `expected a number in (0, 1], got ${Number.isNaN(value) ? "nothing" : value}`;
  const remedy = "Log the probability of the action taken, or leave the whole column out";
  throw rowError(columns, row, "propensity", problem, remedy);
}

/** Orders text by code unit, which unlike a locale's order is the same everywhere. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** The values that some row has, and the number of rows with none. */
export function usedValues({ codes, values }: TextColumn): { values: string[]; missing: number } {
  const counts = new Int32Array(values.length + 1);
  for (let row = 0; row < codes.length; row++) counts[codes[row] + 1]++;
  return { values: values.filter((_, code) => counts[code + 1] > 0), missing: counts[0] };
}
