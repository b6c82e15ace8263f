import { LogError } from "@lp/core";
import Papa from "papaparse";
import { limits } from "./options.ts";
import { figure } from "./wording.ts";

/** Where a delimited file's table starts, and how its cells are separated. */
export interface Header {
  names: string[];
  delimiter: string;
  /** The rows before the first row of data, the header among them. */
  skip: number;
  quoted: boolean;
}

const delimiters = [",", "\t", ";", "|"];
/** What Spark and Hive put between the cells that they hand to a script. They quote nothing. */
export const hiveDelimiter = "\u0001";
const mostTitleRows = 40;

/** What two spellings of one column's name share: `Student ID`, `student_id`, `studentId`. */
export function nameKey(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_"\uFEFF\u200B-]/g, "");
}

/**
 * Finds the row, and the delimiter, that give the most names that `isKnown` accepts. DuckDB's own
 * sniffer goes by the shape of rows, so it can pass over data, or split on the `;` between skills.
 */
export function findHeader(file: string, head: string, isKnown: (key: string) => boolean): Header {
  const text = head.replace(/\r\n?/g, "\n");
  const candidates = delimiters.flatMap((delimiter) =>
    firstRows(text, delimiter, mostTitleRows).map((cells, row, rows) => {
      const names = cells.map((cell) => cell.trim().replace(/^"(.*)"$/, "$1"));
      const known = new Set(names.map(nameKey).filter(isKnown)).size;
      const last = row === rows.length - 1 && rows.length < mostTitleRows;
      return { names, delimiter, row, known, last, width: names.filter(Boolean).length };
    }),
  );
  const [named] = candidates.sort((a, b) => b.known - a.known || a.row - b.row);
  // One familiar word may be chance. Then the header is the first row that looks like a table's.
  const wide = candidates.filter(({ width }) => width > 1);
  const [first] = (wide.length > 0 ? wide : candidates.filter(({ width }) => width > 0)).sort(
    (a, b) => a.row - b.row || b.width - a.width,
  );
  const alone = named.known === 1 && named.names.length === 1 && named.row === 0;
  const { names, delimiter, row, last } = named.known > 1 || alone ? named : (first ?? named);
  if (last && Buffer.byteLength(head) >= limits.headerBytes - 3) {
    const problem = `the header does not end within the limit of ${figure(limits.headerBytes)} bytes`;
    throw new LogError({ file }, problem, "Check that the file is a table with a row on each line");
  }
  return { names, delimiter, skip: row + 1, quoted: text.startsWith('"') };
}

/** The layout of a file that has no header. */
export function givenHeader(head: string, names: readonly string[]): Header {
  const fits = (delimiter: string): boolean =>
    firstRows(head, delimiter, 1)[0]?.length === names.length;
  const delimiter =
    [hiveDelimiter, "\t"].find((each) => head.split("\n", 1)[0].includes(each)) ??
    delimiters.find(fits) ??
    ",";
  return { names: [...names], delimiter, skip: 0, quoted: false };
}

function firstRows(text: string, delimiter: string, preview: number): string[][] {
  return Papa.parse<string[]>(text, { delimiter, newline: "\n", preview, fastMode: false }).data;
}
