import {
  closeSync,
  createReadStream,
  createWriteStream,
  openSync,
  readSync,
  statSync,
} from "node:fs";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { LogError } from "@lp/core";
import type { Database } from "./database.ts";
import { limits, type ReadOptions } from "./options.ts";
import { figure } from "./wording.ts";

/** A file to read. */
export interface InputFile {
  /** What the user calls it. */
  name: string;
  /** Where its bytes are, which may be a copy. */
  path: string;
  format: "delimited" | "json" | "parquet" | "empty";
}

/** The problem, and the remedy. */
export const longLine = [
  `a line is longer than the limit of ${figure(limits.lineBytes)} bytes`,
  "Close any open quote there, or leave out the column of long text",
] as const;

/** The first bytes of each kind of file. */
const signatures = {
  gzip: "\x1f\x8b",
  parquet: "PAR1",
  zip: "PK\x03\x04",
  oldWorkbook: "\xd0\xcf\x11\xe0",
  byteOrderMark: "\xef\xbb\xbf",
};
const chunkBytes = 2 ** 20;

/** Finds a file's format from its first bytes, and returns those as text. */
export async function openFile(
  database: Database,
  given: string,
  { encoding, signal }: ReadOptions,
): Promise<{ file: InputFile; head: string }> {
  const name = given === "-" ? "standard input" : given;
  let path = given;
  if (given === "-" || !statSync(given).isFile()) {
    path = database.newPath(); // A pipe can be read only once.
    const pipe = given === "-" ? process.stdin : createReadStream(given);
    await pipeline(pipe, createWriteStream(path), { signal });
  }
  if (opensWith(readBytes(path, 0, 2), "gzip")) path = await unpack(database, name, path, signal);

  const bytes = readBytes(path, 0, limits.headerBytes);
  if (opensWith(bytes, "parquet")) return { file: { name, path, format: "parquet" }, head: "" };
  const head = new TextDecoder(encoding).decode(bytes);
  checkIsText(name, bytes, head);
  const file: InputFile = { name, path, format: textFormat(name, bytes, head) };
  // DuckDB reads only UTF-8, and its JSON reader takes no byte-order mark.
  const marked = file.format === "json" && opensWith(bytes, "byteOrderMark");
  const readable = encoding || marked ? await plainCopy(database, file, encoding) : file;
  if (file.format === "delimited") checkLastLine(readable);
  else if (head.trimStart().startsWith("[")) checkArrayIsClosed(readable);
  return { file: readable, head };
}

function opensWith(bytes: Buffer, kind: keyof typeof signatures): boolean {
  return bytes.toString("latin1", 0, signatures[kind].length) === signatures[kind];
}

/** An unpacked copy. Its checksum is verified, its end can be seen, and threads can share it. */
async function unpack(
  database: Database,
  name: string,
  path: string,
  signal?: AbortSignal,
): Promise<string> {
  const copy = database.newPath();
  const gunzip = createGunzip({ chunkSize: chunkBytes });
  const bytes = createReadStream(path, { highWaterMark: chunkBytes });
  try {
    await pipeline(bytes, gunzip, createWriteStream(copy), { signal });
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith("Z_")) throw error;
    const problem = "the gzip data is damaged or cut short";
    throw new LogError({ file: name }, problem, "Download or compress it again");
  }
  return copy;
}

function checkIsText(file: string, bytes: Buffer, head: string): void {
  if (opensWith(bytes, "zip") || opensWith(bytes, "oldWorkbook")) {
    const remedy = "Save the sheet as CSV, or unpack the archive";
    throw new LogError({ file }, "this is a workbook or a zip archive", remedy);
  }
  // In UTF-16, every other byte of a header is zero.
  if (/^.?.?[^\0]?\0[^\0]\0/s.test(head)) {
    const remedy = "Save it as UTF-8 or, if it is UTF-16, pass --encoding utf-16";
    throw new LogError({ file }, "this is not UTF-8 text", remedy);
  }
  // Text in another encoding may be invalid too, but it has no control characters.
  if (head.includes("\uFFFD") && bytes.subarray(0, 1000).some((byte) => byte > 1 && byte < 9)) {
    const remedy = "Export it as CSV, JSON or Parquet; if it is compressed, unpack it first";
    throw new LogError({ file }, "this is not text, Parquet or gzip", remedy);
  }
  if (head.startsWith("```")) {
    throw new LogError({ file }, "it opens with a Markdown code fence", "Remove the lines of ```");
  }
}

function textFormat(name: string, bytes: Buffer, head: string): InputFile["format"] {
  if (head.trim() === "" && bytes.length < limits.headerBytes) return "empty";
  const opensAsJson = /^\s*(\[\s*[{\]]|\{\s*["}])/.test(head);
  return opensAsJson || /\.(json|jsonl|ndjson)(\.gz)?$/i.test(name) ? "json" : "delimited";
}

/** DuckDB skips a last line that is longer than its buffer, without a word. */
function checkLastLine({ name, path }: InputFile): void {
  const end = endOf(path);
  const length = end.length - 1 - Math.max(end.lastIndexOf("\n"), end.lastIndexOf("\r"));
  if (length > limits.lineBytes) throw new LogError({ file: name }, ...longLine);
}

/** DuckDB accepts an array that is cut off between two records. */
function checkArrayIsClosed({ name, path }: InputFile): void {
  if (endOf(path).endsWith("]")) return;
  const remedy = "Export the file again: it seems to be cut short";
  throw new LogError({ file: name }, "the JSON array has no closing ]", remedy);
}

/** A file's last bytes, each as a character: more of them than a line may have. */
function endOf(path: string): string {
  const { size } = statSync(path);
  const length = Math.min(size, 2 * limits.lineBytes);
  return readBytes(path, size - length, length)
    .toString("latin1")
    .trimEnd();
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
  try {
    await pipeline(createReadStream(file.path), decode, createWriteStream(path));
  } catch (error) {
    if ("syscall" in (error as Error)) throw error;
    const remedy = "Export it again as UTF-8, or name its encoding with --encoding";
    throw new LogError({ file: file.name }, (error as Error).message, remedy);
  }
  return { ...file, path };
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
