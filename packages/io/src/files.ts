import {
  closeSync,
  createReadStream,
  createWriteStream,
  openSync,
  readSync,
  statSync,
} from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { constants, createGunzip, gunzipSync } from "node:zlib";
import { LogError } from "@lp/core";
import { glob, isDynamicPattern } from "tinyglobby";
import type { Database } from "./database.ts";
import { limits, type ReadOptions } from "./options.ts";
import { answerKeyFile } from "./presets.ts";
import { figure, listed } from "./wording.ts";

/** A file to read. */
export interface InputFile {
  /** What the user calls it. */
  name: string;
  /** Where its bytes are, which may be a copy. */
  path: string;
  gzip: boolean;
  format: "delimited" | "json" | "parquet" | "empty";
}

/** The problem, and the remedy. */
export const longLine = [
  `a line is longer than the limit of ${figure(limits.lineBytes)} bytes`,
  "Close any open quote there, or leave out the column of long text",
] as const;

const dataFile = /(\.(csv|tsv|tab|txt|json|jsonl|ndjson|parquet|pq)|^part-[\w-]+)(\.gz)?$/i;
const jsonFile = /\.(json|jsonl|ndjson)(\.gz)?$/i;
const companionFile = /^(readme|licen[cs]e)\b/i;
/** Spark and Hadoop mark unfinished work and bookkeeping with a leading underscore. */
const bookkeeping = ["**/_*", "**/_*/**"];

/** The files that `path` names: one file, a folder, a pattern, or `-` for standard input. */
export async function listFiles(
  path: string,
  notice: (message: string) => void,
): Promise<string[]> {
  const status = statSync(path, { throwIfNoEntry: false });
  if (path === "-" || (status && !status.isDirectory())) return [path];
  if (!status && !isDynamicPattern(path)) {
    throw new LogError({ file: path }, "there is no such file or folder", "Check the path");
  }
  const found = status
    ? (await glob("**", { cwd: path, ignore: bookkeeping })).map((name) => join(path, name))
    : await glob(path, { absolute: isAbsolute(path), expandDirectories: false });
  const isData = (file: string): boolean => {
    const name = basename(file);
    if (name === answerKeyFile) return found.length === 1;
    return !status || (dataFile.test(name) && !companionFile.test(name));
  };
  const files = found.filter(isData).sort(new Intl.Collator("en", { numeric: true }).compare);
  if (files.length === 0) {
    const remedy = "Name a CSV, TSV, JSON or Parquet file, or a folder or pattern that has some";
    throw new LogError({ file: path }, "no data file is there", remedy);
  }
  const others = found.filter((file) => !isData(file));
  if (others.length > 0) notice(`These files are not read as rows: ${listed(others, 5)}.`);
  return files;
}

/** Finds a file's format from its first bytes, and returns those as text. */
export async function openFile(
  database: Database,
  name: string,
  { encoding, signal }: ReadOptions,
): Promise<{ file: InputFile; head: string }> {
  const file: InputFile = { name, path: name, gzip: false, format: "delimited" };
  if (name === "-" || !statSync(name).isFile()) {
    file.path = database.newPath(); // A pipe can be read only once.
    await pipeline(
      name === "-" ? process.stdin : createReadStream(name),
      createWriteStream(file.path),
      { signal },
    );
    if (name === "-") file.name = "standard input";
  }
  let bytes = readBytes(file.path, 0, limits.headerBytes);
  file.gzip = bytes.toString("latin1", 0, 2) === "\x1f\x8b";
  if (file.gzip) bytes = inflate(bytes, name);
  const magic = bytes.toString("latin1", 0, 4);
  if (magic === "PAR1") return { file: { ...file, format: "parquet" }, head: "" };
  if (magic === "PK\x03\x04" || magic === "\xd0\xcf\x11\xe0") {
    const remedy = "Save the sheet as CSV, or unpack the archive";
    throw new LogError({ file: name }, "this is a workbook or a zip archive", remedy);
  }

  const head = new TextDecoder(encoding).decode(bytes);
  if (/^.?.?[^\0]?\0[^\0]\0/s.test(head)) {
    const remedy = "Save it as UTF-8 or, if it is UTF-16, pass --encoding utf-16";
    throw new LogError({ file: name }, "this is not UTF-8 text", remedy);
  }
  if (head.startsWith("```")) {
    throw new LogError(
      { file: name },
      "it opens with a Markdown code fence",
      "Remove the lines of ```",
    );
  }
  if (!/\S/.test(head) && bytes.length < limits.headerBytes) file.format = "empty";
  else if (/^\s*(\[\s*[{\]]|\{\s*["}])/.test(head) || jsonFile.test(name)) file.format = "json";
  // DuckDB reads only UTF-8, and its JSON reader takes no byte-order mark.
  const marked = file.format === "json" && magic.startsWith("\xef\xbb\xbf");
  const array = file.format === "json" && /^\s*\[/.test(head);
  const readable =
    encoding || marked || (array && file.gzip) ? await plainCopy(database, file, encoding) : file;
  if (!readable.gzip) checkEnd(readable, array);
  return { file: readable, head };
}

/** DuckDB accepts an array that is cut off between two records, and skips an endless last line. */
function checkEnd({ name, path, format }: InputFile, array: boolean): void {
  const { size } = statSync(path);
  if (!array && (format !== "delimited" || size <= limits.lineBytes)) return;
  const length = Math.min(size, 2 * limits.lineBytes);
  const end = readBytes(path, size - length, length)
    .toString("latin1")
    .trimEnd();
  const lastLine = end.length - 1 - Math.max(end.lastIndexOf("\n"), end.lastIndexOf("\r"));
  if (!array && lastLine > limits.lineBytes) throw new LogError({ file: name }, ...longLine);
  if (array && !end.endsWith("]")) {
    throw new LogError(
      { file: name },
      "the JSON array has no closing ]",
      "Export the file again: it seems to be cut short",
    );
  }
}

/** A copy of a text file in UTF-8, with no byte-order mark and one kind of line end. */
export async function plainCopy(
  database: Database,
  file: InputFile,
  encoding?: string,
): Promise<InputFile> {
  const path = database.newPath();
  const decoder = new TextDecoder(encoding, { fatal: true });
  async function* decode(chunks: AsyncIterable<Buffer>): AsyncIterable<string> {
    let held = "";
    for await (const chunk of chunks) {
      const text = held + decoder.decode(chunk, { stream: true });
      held = text.endsWith("\r") ? "\r" : ""; // Its "\n" may open the next chunk.
      yield text.slice(0, text.length - held.length).replace(/\r\n?/g, "\n");
    }
    yield decoder.decode();
  }
  const bytes = createReadStream(file.path);
  const copy = createWriteStream(path);
  try {
    await (file.gzip
      ? pipeline(bytes, createGunzip(), decode, copy)
      : pipeline(bytes, decode, copy));
  } catch (error) {
    if ("syscall" in (error as Error)) throw error;
    const remedy = "Export it again as UTF-8, or name its encoding with --encoding";
    throw new LogError({ file: file.name }, (error as Error).message, remedy);
  }
  return { ...file, path, gzip: false };
}

function readBytes(path: string, position: number, length: number): Buffer {
  const descriptor = openSync(path, "r");
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(descriptor, bytes, { position }));
  } finally {
    closeSync(descriptor);
  }
}

function inflate(bytes: Buffer, file: string): Buffer {
  try {
    return gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH }).subarray(
      0,
      limits.headerBytes,
    );
  } catch {
    throw new LogError({ file }, "the gzip data is damaged", "Download or compress it again");
  }
}
