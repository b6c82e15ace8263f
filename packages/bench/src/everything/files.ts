import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { TextColumn } from "@lp/core";
import { catalogOf, decisionsOf, eventsOf } from "./logs.ts";
import type { Shape } from "./shapes.ts";

type Layout = Record<string, (row: number) => unknown>;

const rowsPerWrite = 10_000;

function writeCsv(path: string, rows: number, layout: Layout): void {
  const cells = Object.values(layout);
  writeFileSync(path, `${Object.keys(layout)}\n`);
  for (let first = 0; first < rows; first += rowsPerWrite) {
    const lines = Array.from({ length: Math.min(rowsPerWrite, rows - first) }, (_, index) =>
      cells.map((cell) => cell(first + index)),
    );
    appendFileSync(path, `${lines.join("\n")}\n`);
  }
}

const text =
  (column?: TextColumn) =>
  (row: number): string | undefined =>
    column?.values[column.codes[row]];

function numbered(prefix: string, table: Float64Array, width: number): Layout {
  return Object.fromEntries(
    Array.from({ length: width }, (_, column) => [
      `${prefix}_${column}`,
      (row: number): number => Number(table[row * width + column].toPrecision(6)),
    ]),
  );
}

/** Writes `events.csv`, `decisions.csv` and `catalog.csv`. */
export function writeFiles(folder: string, shape: Shape): void {
  const events = eventsOf(shape);
  writeCsv(join(folder, "events.csv"), events.length, {
    student_id: text(events.learner),
    timestamp: (row) => new Date(events.time?.[row] ?? 0).toISOString(),
    content_id: text(events.item),
    skills: text(events.skills),
    correct: (row) => events.outcome[row],
  });
  const decisions = decisionsOf(shape);
  writeCsv(join(folder, "decisions.csv"), decisions.length, {
    student_id: text(decisions.learner),
    episode: text(decisions.episode),
    step: (row) => decisions.step?.[row],
    action: text(decisions.action),
    reward: (row) => decisions.reward[row],
    propensity: (row) => decisions.propensity?.[row],
    ...numbered("state", decisions.state, shape.features),
    ...numbered("target", decisions.targetProbs, shape.actions),
  });
  const catalog = catalogOf(shape);
  writeCsv(join(folder, "catalog.csv"), catalog.length, {
    content_id: (row) => catalog[row].id,
    skills: (row) => catalog[row].skills[0],
  });
}
