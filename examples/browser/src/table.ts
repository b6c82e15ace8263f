import { LogError } from "@lp/core";
import Papa from "papaparse";

/** The whole file is held in the tab's memory, several times over. */
const mostMegabytes = 100;

/** A CSV file's text, without its empty rows. */
export interface Table {
  file: string;
  /** The columns' names, in snake case. */
  header: string[];
  rows: string[][];
  /** Each row's number below the header, counting the empty ones. */
  sourceRow: Int32Array;
}

/** Reads a file whose values are separated by commas, semicolons or tabs. */
export async function readTable(source: File): Promise<Table> {
  const file = source.name;
  const text = await readText(source);
  const { data: lines, errors } = Papa.parse<string[]>(text.replace(/\r\n?/g, "\n"), {
    delimiter: /[,;\t]/.exec(text)?.[0] ?? ",",
    transform: (value) => value.trim(),
  });
  if (errors.length > 0) {
    throw new LogError({ file, row: errors[0].row }, errors[0].message, "Mend that row's quotes");
  }
  const isFilled = (line: number): boolean => lines[line].some((value) => value !== "");
  const [headerLine, ...rowLines] = [...lines.keys()].filter(isFilled);
  if (rowLines.length === 0) {
    throw new LogError({ file }, "it has no rows", "Give one row for each decision");
  }
  const table = {
    file,
    header: lines[headerLine].map((name) => name.toLowerCase().replace(/[ -]/g, "_")),
    rows: rowLines.map((line) => lines[line]),
    sourceRow: Int32Array.from(rowLines, (line) => line - headerLine),
  };
  checkShape(table);
  return table;
}

async function readText(source: File): Promise<string> {
  const place = { file: source.name };
  if (source.size > mostMegabytes * 1e6) {
    throw new LogError(
      place,
      `it is over ${mostMegabytes} MB`,
      "Use lp train for a log of this size",
    );
  }
  const bytes = await source.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new LogError(place, "it is not UTF-8 text", "Save it as CSV UTF-8");
  }
}

function checkShape({ file, header, rows, sourceRow }: Table): void {
  const repeated = header.find((name, index) => name !== "" && header.indexOf(name) < index);
  if (repeated) throw new LogError({ file, column: repeated }, "it appears twice", "Remove one");

  const ragged = rows.findIndex((values) => values.length !== header.length);
  if (ragged < 0) return;
  const problem = `it has ${rows[ragged].length} values, and the header has ${header.length}`;
  const remedy = "Start the file with its header, and quote any value that holds the separator";
  throw new LogError({ file, row: sourceRow[ragged] }, problem, remedy);
}
