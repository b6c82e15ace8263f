import type { LogPlace } from "@lp/core";
import type { Database } from "./database.ts";
import type { InputFile } from "./files.ts";
import type { Part } from "./part.ts";

export type JsonObject = Record<string, unknown>;

const header = [
  "student_id",
  "timestamp",
  "content_id",
  "skills",
  "event_type",
  "correct",
  "score",
  "max_score",
  "time_on_task",
  "completed",
  "course_id",
] as const;

/** A record as a row of an event log, or with `skip`, the reason why it is none. */
export type EventRow = { [Column in (typeof header)[number] | "skip"]?: unknown };

/** Turns the records of a standard into rows. One record can change the meaning of another. */
export interface RecordReader {
  preset: string;
  add(record: JsonObject, place: LogPlace): void;
  /** One row for each record that was added. */
  rows(): EventRow[];
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The object that `value` is, or an empty one, so that absent properties can be read. */
export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** The standards allow one value in place of a list of one. */
export function listOf(value: unknown): unknown[] {
  return value === undefined || value === null ? [] : [value].flat();
}

/** Reads the table `records` through `reader`, into a part with the event log's own columns. */
export async function recordsPart(
  database: Database,
  files: InputFile[],
  records: string,
  reader: RecordReader,
): Promise<Part> {
  const fileOf: number[] = [];
  let row = 0;
  for await (const chunk of await database.connection.stream(`select file, json from ${records}`)) {
    for (const [file, json] of chunk.getRows() as [number, string][]) {
      row = file === fileOf.at(-1) ? row + 1 : 1;
      fileOf.push(file);
      reader.add(objectOf(JSON.parse(json)), { file: files[file].name, row });
    }
  }

  const rows = reader.rows();
  const used = header.filter(
    (column, index) =>
      index < 3 || column === "correct" || rows.some((row) => (row[column] ?? null) !== null),
  );
  const columns = [...used, "skip"] as const;
  const from = database.newName();
  await database.run(
    `create table ${from} (file int, ${columns.map((name) => `"${name}" varchar`)})`,
  );
  const appender = await database.connection.createAppender(from);
  rows.forEach((row, index) => {
    appender.appendInteger(fileOf[index]);
    for (const column of columns) {
      const value = row[column] ?? null;
      if (value === null) appender.appendNull();
      else
        appender.appendVarchar(typeof value === "object" ? JSON.stringify(value) : String(value));
    }
    appender.endRow();
  });
  appender.closeSync();
  return {
    files,
    header: used,
    preset: reader.preset,
    scan: (_, consume) =>
      consume({ from, column: (index) => `"${used[index]}"`, file: "file", skip: '"skip"' }),
  };
}
