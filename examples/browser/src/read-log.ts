import { type DecisionColumns, LogError, type TextColumn, textColumn } from "@lp/core";
import Papa from "papaparse";

/** The whole file is held in the tab's memory, several times over. */
const mostMegabytes = 100;
const decimalNumber = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

interface Table {
  file: string;
  header: string[];
  rows: string[][];
  /** Each row's number below the header, counting the empty ones. */
  sourceRow: Int32Array;
}

/** Reads a decision log from a CSV file. */
export async function readLog(file: File): Promise<DecisionColumns> {
  const table = await readTable(file);
  const { header, rows, sourceRow } = table;
  const missing = ["student_id", "action", "reward"].find((column) => !header.includes(column));
  if (missing) {
    const problem = `there is no such column in the first line, which has ${header.slice(0, 12).join(", ")}`;
    const remedy =
      "Give a decision log that starts with its header; lp train also reads event logs";
    throw new LogError({ file: file.name, column: missing }, problem, remedy);
  }
  const optional = <Column>(
    name: string,
    read: (table: Table, name: string) => Column,
  ): Column | undefined => (header.includes(name) ? read(table, name) : undefined);
  const state = numbered(table, "state") ?? new Float64Array();
  return {
    file: file.name,
    length: rows.length,
    sourceRow,
    learner: texts(table, "student_id"),
    action: texts(table, "action"),
    reward: numbers(table, "reward"),
    episode: optional("episode", texts),
    step: optional("step", numbers),
    propensity: optional("propensity", numbers),
    terminal: optional("terminal", flags),
    stateSize: state.length / rows.length,
    state,
    targetProbs: numbered(table, "target"),
    q: numbered(table, "q"),
  };
}

async function readTable(source: File): Promise<Table> {
  const file = source.name;
  if (source.size > mostMegabytes * 1e6) {
    throw new LogError(
      { file },
      `it is over ${mostMegabytes} MB`,
      "Use lp train for a log of this size",
    );
  }
  const bytes = await source.arrayBuffer();
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new LogError({ file }, "it is not UTF-8 text", "Save it as CSV UTF-8");
  }
  const { data, errors } = Papa.parse<string[]>(text.replace(/\r\n?/g, "\n"), {
    delimiter: /[,;\t]/.exec(text)?.[0] ?? ",",
    transform: (value) => value.trim(),
  });
  if (errors.length > 0) {
    throw new LogError({ file, row: errors[0].row }, errors[0].message, "Mend that row's quotes");
  }
  const [first, ...rest] = [...data.keys()].filter((line) =>
    data[line].some((value) => value !== ""),
  );
  if (rest.length === 0)
    throw new LogError({ file }, "it has no rows", "Give one row for each decision");
  const header = data[first].map((name) => name.toLowerCase().replace(/[ -]/g, "_"));
  const repeated = header.find((name, index) => name !== "" && header.indexOf(name) < index);
  if (repeated) throw new LogError({ file, column: repeated }, "it appears twice", "Remove one");
  const ragged = rest.find((line) => data[line].length !== header.length);
  if (ragged !== undefined) {
    const problem = `it has ${data[ragged].length} values, and the header has ${header.length}`;
    const remedy = "Start the file with its header, and quote any value that holds the separator";
    throw new LogError({ file, row: ragged - first }, problem, remedy);
  }
  const sourceRow = Int32Array.from(rest, (line) => line - first);
  return { file, header, rows: rest.map((line) => data[line]), sourceRow };
}

function texts({ header, rows }: Table, column: string): TextColumn {
  const index = header.indexOf(column);
  return textColumn(rows.map((row) => row[index]));
}

function parseColumn(
  { file, header, rows, sourceRow }: Table,
  column: string,
  expected: string,
  parse: (text: string) => number,
): number[] {
  const index = header.indexOf(column);
  return rows.map((values, row) => {
    const value = parse(values[index]);
    if (Number.isFinite(value)) return value;
    const problem = `found ${JSON.stringify(values[index].slice(0, 40))}`;
    throw new LogError({ file, row: sourceRow[row], column }, problem, `Write ${expected}`);
  });
}

function numbers(table: Table, column: string): Float64Array {
  const parse = (text: string): number => (decimalNumber.test(text) ? Number(text) : Number.NaN);
  return Float64Array.from(parseColumn(table, column, "a number such as 0.25", parse));
}

function flags(table: Table, column: string): Uint8Array {
  const parse = (text: string): number =>
    /^(1(\.0*)?|true)$/i.test(text) ? 1 : /^(0(\.0*)?|false)$/i.test(text) ? 0 : Number.NaN;
  return Uint8Array.from(parseColumn(table, column, "1 or 0", parse));
}

/** The columns `prefix_0`, `prefix_1`…, row by row. */
function numbered(table: Table, prefix: string): Float64Array | undefined {
  const width = table.header.filter((name) => new RegExp(`^${prefix}_\\d+$`).test(name)).length;
  if (width === 0) return undefined;
  const matrix = new Float64Array(table.rows.length * width);
  for (let index = 0; index < width; index++) {
    const column = `${prefix}_${index}`;
    if (!table.header.includes(column)) {
      const remedy = `Number the ${prefix}_ columns from 0, with no gaps`;
      throw new LogError({ file: table.file, column }, "there is no such column", remedy);
    }
    numbers(table, column).forEach((value, row) => {
      matrix[row * width + index] = value;
    });
  }
  return matrix;
}
