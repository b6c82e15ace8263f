import { isLpError, LogError } from "@lp/core";
import { shortageIn } from "./database.ts";
import type { InputFile } from "./files.ts";
import type { Preset } from "./presets.ts";

/** Files that one query can read, because they share a format and a header. */
export interface Part {
  files: readonly InputFile[];
  header: readonly string[];
  delimiter?: string;
  /** How many rows there are, where the format records it. */
  rows?: number;
  /** The preset that the reader of these files has already applied. */
  preset?: string;
  /** Hands `consume` a query. It may be called again, with another, if the first one fails. */
  scan(preset: Preset | undefined, consume: (scan: Scan) => Promise<void>): Promise<void>;
}

/** The pieces of a query, in SQL. */
export interface Scan {
  from: string;
  /** The value of the header's column `index`. */
  column(index: number): string;
  /** The place in `files` of the row's file. */
  file: string;
  /** Why the row is not data, or NULL. */
  skip?: string;
}

/** Reasons for skipping a row that stop the reading. */
export const raggedRow = { short: "fewer", long: "more" } as const;

/** DuckDB's complaint about one of `files`, as an error for the user. */
export function unreadable(error: unknown, files: readonly InputFile[], remedy: string): Error {
  if (isLpError(error)) return error;
  const shortage = shortageIn(error);
  if (shortage) return shortage;
  const { message } = error as Error;
  const file = fileNamedIn(message, files);
  const problem = message
    .split("\n")[0]
    .replace(/^[\w ]+ Error: /, "")
    .replaceAll(file.path, file.name);
  return new LogError({ file: file.name }, problem.replace(/[.\s]+$/, ""), remedy);
}

export function fileNamedIn(message: string, files: readonly InputFile[]): InputFile {
  const named = files.filter(({ path }) => message.includes(path));
  return named.sort((a, b) => b.path.length - a.path.length)[0] ?? files[0];
}
