import { LogError } from "@lp/core";
import type { Database } from "./database.ts";
import { delimitedPart } from "./delimited.ts";
import { type InputFile, listFiles, openFile } from "./files.ts";
import { findHeader, givenHeader, type Header, nameKey } from "./header.ts";
import { jsonPart } from "./json.ts";
import type { ReadOptions } from "./options.ts";
import { parquetPart } from "./parquet.ts";
import type { Part } from "./part.ts";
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
  options: ReadOptions;
  reading: Reading;
  parts: Part[];
  /** The columns that any of the files has. */
  header: string[];
  /** The places in `header` of the columns with each `nameKey`. */
  columnsByKey: Map<string, number[]>;
  /** Records an assumption, and passes it on once. */
  notice(message: string): void;
}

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
  const runs: { files: InputFile[]; header?: Header; start: string }[] = [];
  const empty: InputFile[] = [];
  for (const name of await listFiles(path, notice)) {
    const { file, head } = await openFile(database, name, options);
    const last = runs.at(-1);
    if (file.format === "empty") empty.push(file);
    else if (last && last.files[0].format !== file.format) {
      const remedy = `Name the files of one format with a pattern, such as "folder/*.csv"`;
      throw new LogError({ file: name }, `its format is not that of ${last.files[0].name}`, remedy);
    } else if (
      last &&
      (!last.header || (head.startsWith(last.start) && file.gzip === last.files[0].gzip))
    ) {
      last.files.push(file);
    } else if (file.format !== "delimited") runs.push({ files: [file], start: "" });
    else {
      const header = options.columns
        ? givenHeader(head, options.columns)
        : findHeader(file.name, head, isKnown);
      if (header.skip > 1)
        notice(`Passed over ${counted(header.skip - 1, "row")} above the header.`);
      // A file that opens with the same line has the same layout, and needs no search of its own.
      const start = (header.skip === 1 && /^[^\r\n]*(\r\n?|\n)/.exec(head)?.[0]) || head;
      runs.push({ files: [file], header, start });
    }
  }
  if (runs.length === 0 && options.columns) {
    runs.push({ files: empty.splice(0, 1), header: givenHeader("", options.columns), start: "" });
  }
  if (runs.length === 0) {
    throw new LogError(
      { file: empty[0].name },
      "the file is empty",
      "Export it again, with a header and rows",
    );
  }
  if (empty.length > 0)
    notice(
      `These files are empty: ${listed(
        empty.map(({ name }) => name),
        5,
      )}.`,
    );

  const parts: Part[] = [];
  for (const { files, header } of runs) {
    if (header) parts.push(delimitedPart(database, files, header));
    else if (files[0].format === "json") parts.push(await jsonPart(database, files, isKnown));
    else parts.push(await parquetPart(database, files));
  }
  const header = new Map(
    parts
      .toReversed()
      .flatMap((part) => columnIds(part.header).map((id, index) => [id, part.header[index]])),
  );
  const reading: Reading = {
    path: path === "-" ? parts[0].files[0].name : path,
    files: parts.reduce((sum, { files }) => sum + files.length, 0),
    format: parts[0].files[0].format,
    rows: 0,
    emptyRows: 0,
    mapped: {},
    ignored: [],
    assumptions,
    dropped: {},
  };
  const names = [...header.values()];
  const columnsByKey = new Map<string, number[]>();
  for (const [index, key] of names.map(nameKey).entries())
    columnsByKey.set(key, [...(columnsByKey.get(key) ?? []), index]);
  return { database, options, reading, parts, header: names, columnsByKey, notice };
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
    keys.has(key) || /^state\d+$/.test(key) || likely.some((pattern) => pattern.test(key));
}
