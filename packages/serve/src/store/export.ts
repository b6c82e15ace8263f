import { skillSeparator } from "@lp/core";
import type { ServedEvent } from "./events.ts";
import { type LogOptions, readLog } from "./log.ts";
import type { Store } from "./store.ts";

type Field = string | number | undefined;

const columns: Record<string, (event: ServedEvent) => Field> = {
  student_id: (event) => event.learner,
  timestamp: (event) => new Date(event.time).toISOString(),
  content_id: (event) => event.item,
  skills: (event) => event.skills?.join(skillSeparator),
  event_type: (event) => event.eventType,
  course_id: (event) => event.course,
  score: (event) => event.outcome,
  completed: (event) => event.completed,
  time_on_task: (event) => event.timeOnTask,
  hint_count: (event) => event.hints,
  clicks: (event) => event.clicks,
  rating: (event) => event.rating,
  action: (event) => event.action,
  propensity: (event) => event.propensity,
  decision_id: (event) => event.decisionId,
  policy: (event) => event.policy,
  item_probability: (event) => event.itemPropensity,
};

/** The store's event log as text, a learner at a time: JSON Lines, which is exact, or CSV. */
export async function* exportLog(
  store: Store,
  { format = "jsonl", ...options }: LogOptions & { format?: "jsonl" | "csv" } = {},
): AsyncGenerator<string> {
  const readers = Object.entries(columns);
  let guarded = 0;
  function cell(field: Field): Field {
    if (typeof field !== "string") return field;
    const formula = /^\s*[=+\-@]/.test(field) && !/^-\d+$/.test(field);
    guarded += Number(formula);
    return `"${formula ? "'" : ""}${field.replaceAll('"', '""')}"`;
  }
  const line = (event: ServedEvent): string =>
    format === "csv"
      ? readers.map(([, read]) => cell(read(event))).join(",")
      : JSON.stringify(
          Object.fromEntries(readers.map(([name, read]) => [name, read(event) ?? null])),
        );

  if (format === "csv") yield `${Object.keys(columns).join(",")}\n`;
  for await (const history of readLog(store, options)) yield `${history.map(line).join("\n")}\n`;
  if (guarded > 0) {
    options.onNotice?.(
      `${guarded} cells would be formulas in a spreadsheet, so they start with an apostrophe. To train on the exact ids, export JSON Lines.`,
    );
  }
}
