import { LogError } from "@lp/core";
import { type Database, fileList, literal } from "./database.ts";
import { type InputFile, longLine, plainCopy } from "./files.ts";
import { type Header, hiveDelimiter, nameKey } from "./header.ts";
import { limits } from "./options.ts";
import { fileNamedIn, type Part, raggedRow, type Scan, unreadable } from "./part.ts";
import type { Preset } from "./presets.ts";

const quoting = "Put a cell that holds a separator or a quote in quotes, and double its own quotes";

/** DuckDB's complaints, each with the cause and the remedy in a user's terms. */
const faults: readonly [RegExp, string, string][] = [
  [
    /Invalid unicode/,
    "the text is not UTF-8",
    "Save the file as UTF-8, or name its encoding, as in --encoding windows-1252",
  ],
  [/line size of|does not support a full read/i, ...longLine],
  [/unterminated quote/, "a quote is not closed at the end of its cell", quoting],
  [/Expected Number of Columns/, "the row has more cells than the header, or fewer", quoting],
];

/** CSV and its kin, with every cell read as text so that `007` keeps its zeros. */
export function delimitedPart(database: Database, files: InputFile[], header: Header): Part {
  async function scan(
    preset: Preset | undefined,
    consume: (scan: Scan) => Promise<void>,
  ): Promise<void> {
    let readable = files;
    let padded = header.names.length > 1;
    for (;;) {
      try {
        return await consume(describe(readable, header, preset, padded));
      } catch (error) {
        const { message } = error as Error;
        // With line breaks in cells, DuckDB pads short rows only on one thread, where it silently
        // drops all that follows an unclosed quote. So such a file must have no short rows.
        if (padded && /quoted new lines/.test(message)) padded = false;
        else if (readable === files && /invalid state/.test(message)) {
          // Two kinds of line end. DuckDB's lenient mode takes them, but hides unclosed quotes.
          readable = [];
          for (const file of files) readable.push(await plainCopy(database, file));
        } else throw explain(error as Error, readable, header);
      }
    }
  }
  return { files, header: header.names, delimiter: header.delimiter, scan };
}

function describe(
  files: readonly InputFile[],
  { names, delimiter, skip, quoted }: Header,
  preset: Preset | undefined,
  padded: boolean,
): Scan {
  // Only a cell that the row lacks is NULL, and a spare column catches a cell too many.
  const cells = [...names, ...(padded ? [""] : [])].map((_, index) => `cell${index}`);
  const named = names.findLastIndex(Boolean) + 1;
  const bare = preset?.bareCells && delimiter === "\t";
  const quote = literal((bare && !quoted) || delimiter === hiveDelimiter ? "" : '"');
  // In a single column a blank line is an empty cell, which DuckDB keeps only if that is NULL.
  const nullText = names.length === 1 ? "''" : "chr(2)";
  const from = `read_csv(${fileList(files.map(({ path }) => path))},
    auto_detect = false, hive_partitioning = false, header = false, skip = ${skip},
    delim = ${literal(delimiter)}, quote = ${quote}, escape = ${quote},
    columns = {${cells.map((cell) => `${cell}: 'varchar'`)}}, null_padding = ${padded}, nullstr = ${nullText},
    compression = 'none', max_line_size = ${limits.lineBytes})`;
  const spare = cells.slice(named).map((cell) => `trim(${cell}) <> ''`);
  const needed = new Set(preset?.signatures.flat().map(nameKey));
  const last = bare ? names.findLastIndex((name) => needed.has(nameKey(name))) : named - 1;
  const short = `when ${cells[Math.max(last, 0)]} is null then '${raggedRow.short}'`;
  return {
    from,
    column: (index) => (bare && !quoted ? unquoted(cells[index]) : cells[index]),
    file: "file_index",
    skip: `case ${short} when ${spare.join(" or ") || false} then '${raggedRow.long}' end`,
  };
}

/** A spreadsheet that saves such a file again puts quotes around some of its cells. */
function unquoted(cell: string): string {
  return `case when prefix(${cell}, '"') and regexp_full_match(${cell}, '"([^"]|"")*"')
    then replace(${cell}[2:-2], '""', '"') else ${cell} end`;
}

function explain(error: Error, files: readonly InputFile[], { skip }: Header): Error {
  const fault = faults.find(([pattern]) => pattern.test(error.message));
  if (!fault) return unreadable(error, files, "Check that the file is a whole CSV or TSV table");
  const line = Number(/Line: (\d+)/.exec(error.message)?.[1]);
  const place = {
    file: fileNamedIn(error.message, files).name,
    row: line > skip ? line - skip : undefined,
  };
  return new LogError(place, fault[1], fault[2]);
}
