import { LogError, sum } from "@lp/core";
import type { Database } from "./database.ts";
import { delimitedPart } from "./delimited.ts";
import { type InputFile, openFile } from "./files.ts";
import { findHeader, givenHeader, type Header, nameKey } from "./header.ts";
import { jsonPart } from "./json.ts";
import type { LogOptions, ReadOptions } from "./options.ts";
import { parquetPart } from "./parquet.ts";
import type { Part } from "./part.ts";
import { listFiles } from "./paths.ts";
import { presets } from "./presets.ts";
import { fieldsOf, likelyNames, type Schema } from "./schemas.ts";
import { counted, listed } from "./wording.ts";

/** What was read, and what was done to it on the way. */
export interface Reading {
  /** The file, folder or pattern. */
  path: string;
  files: number;
  /** `delimited`, `json` or `parquet`, or another reader's own word. */
  format: string;
  preset?: string;
  /** Rows of data: those that were returned, and those in `dropped`. */
  rows: number;
  /** Rows with nothing in any column that is read. They are not among `rows`. */
  emptyRows: number;
  /** The file's columns behind each of ours. */
  mapped: Record<string, string[]>;
  /** The file's other columns. */
  ignored: string[];
  /** Each was also passed to `onNotice`. */
  assumptions: string[];
  /** How many rows were left out, by reason. */
  dropped: Record<string, number>;
}

/** Files whose headers have been read, and whose rows have not. */
export interface Source {
  database: Database;
  options: LogOptions;
  reading: Reading;
  parts: Part[];
  /** The columns that any of the files has. */
  header: string[];
  /** The places in `header` of the columns with each `nameKey`. */
  columnsByKey: Map<string, number[]>;
  /** Records an assumption, and passes it on once. */
  notice(message: string): void;
}

/** Files that follow one another, and share a format and a header. */
interface Run {
  files: InputFile[];
  /** Of delimited files. */
  header?: Header;
  /** A file that opens with this text has the same layout, and needs no search of its own. */
  start: string;
}

/** Reads the headers of the files that `path` names, expecting one of `schemas`. */
export async function openSource(
  database: Database,
  path: string,
  schemas: readonly Schema[],
  options: ReadOptions,
): Promise<Source> {
  const assumptions: string[] = [];
  function notice(message: string): void {
    if (assumptions.includes(message)) return;
    assumptions.push(message);
    options.onNotice?.(message);
  }
  const isKnown = knownNames(schemas, options);
  const parts: Part[] = [];
  for (const { files, header } of await findRuns({ database, options, notice }, path, isKnown)) {
    if (header) parts.push(delimitedPart(database, files, header));
    else if (files[0].format === "json") parts.push(await jsonPart(database, files, isKnown));
    else parts.push(await parquetPart(database, files));
  }
  const reading: Reading = {
    path: path === "-" ? parts[0].files[0].name : path,
    files: sum(parts.map(({ files }) => files.length)),
    format: parts[0].files[0].format,
    rows: 0,
    emptyRows: 0,
    mapped: {},
    ignored: [],
    assumptions,
    dropped: {},
  };
  const header = joinHeaders(parts);
  const columnsByKey = new Map<string, number[]>();
  for (const [index, key] of header.map(nameKey).entries())
    columnsByKey.set(key, [...(columnsByKey.get(key) ?? []), index]);
  return { database, options, reading, parts, header, columnsByKey, notice };
}

async function findRuns(
  { database, options, notice }: Pick<Source, "database" | "options" | "notice">,
  path: string,
  isKnown: (key: string) => boolean,
): Promise<Run[]> {
  function startRun(file: InputFile, head: string): Run {
    if (file.format === "json" || file.format === "parquet") return { files: [file], start: "" };
    const header = options.columns
      ? givenHeader(head, options.columns)
      : findHeader(file.name, head, isKnown);
    if (header.skip > 1) notice(`Passed over ${counted(header.skip - 1, "row")} above the header.`);
    const headerLine = header.skip === 1 ? /^[^\r\n]*(\r\n?|\n)/.exec(head)?.[0] : undefined;
    return { files: [file], header, start: headerLine ?? head };
  }

  const runs: Run[] = [];
  const empty: InputFile[] = [];
  for (const name of await listFiles(path, notice)) {
    const { file, head } = await openFile(database, name, options);
    const last = runs.at(-1);
    if (file.format === "empty") empty.push(file);
    else if (last && last.files[0].format !== file.format) {
      const remedy = `Name the files of one format with a pattern, such as "folder/*.csv"`;
      throw new LogError({ file: name }, `its format is not that of ${last.files[0].name}`, remedy);
    } else if (last && head.startsWith(last.start)) last.files.push(file);
    else runs.push(startRun(file, head));
  }
  if (runs.length === 0) {
    // A shard of a larger log has no header of its own, and may have no rows.
    if (options.columns) return [startRun(empty[0], "")];
    const remedy = "Export it again, with a header and rows";
    throw new LogError({ file: empty[0].name }, "the file is empty", remedy);
  }
  const emptyNames = empty.map(({ name }) => name);
  if (emptyNames.length > 0) notice(`These files are empty: ${listed(emptyNames, 5)}.`);
  return runs;
}

/** Every column that any part has, spelled as in the first part that has it. */
function joinHeaders(parts: readonly Part[]): string[] {
  const names = new Map<string, string>();
  for (const { header } of parts) {
    for (const [index, id] of columnIds(header).entries()) {
      if (!names.has(id)) names.set(id, header[index]);
    }
  }
  return [...names.values()];
}

/** Tells a header's columns apart, even those of one name, in a way that holds across files. */
export function columnIds(header: readonly string[]): string[] {
  const seen = new Map<string, number>();
  return header.map(nameKey).map((key) => {
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return `${key} ${seen.get(key)}`;
  });
}

/** A test for the names by which a header row gives itself away. */
function knownNames(
  schemas: readonly Schema[],
  { map = {} }: ReadOptions,
): (key: string) => boolean {
  const fields = schemas.flatMap(fieldsOf);
  const signatures = presets.flatMap((preset) => preset.signatures.flat());
  const keys = new Set([...fields, ...signatures, ...Object.values(map)].map(nameKey));
  const likely = ["student_id", "content_id", "timestamp"].map((field) => likelyNames[field]);
  return (key) =>
    keys.has(key) || /^(state|mask)\d+$/.test(key) || likely.some((pattern) => pattern.test(key));
}
