import { type DecisionColumns, LogError, type TextColumn, textColumn } from "@lp/core";
import { readTable, type Table } from "./table.ts";

/** How one kind of value is written. `parse` gives NaN for anything else. */
interface Format {
  expected: string;
  parse(text: string): number;
}

const decimal: Format = {
  expected: "a number such as 0.25",
  parse: (text) => (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : Number.NaN),
};

const flag: Format = {
  expected: "1 or 0",
  parse(text) {
    if (/^(1(\.0*)?|true)$/i.test(text)) return 1;
    return /^(0(\.0*)?|false)$/i.test(text) ? 0 : Number.NaN;
  },
};

/** Reads a decision log from a CSV file. */
export async function readLog(file: File): Promise<DecisionColumns> {
  const table = await readTable(file);
  checkColumns(table);
  const has = (column: string): boolean => table.header.includes(column);
  const state = numbered(table, "state") ?? new Float64Array();
  const mask = numbered(table, "mask", flag);
  return {
    file: table.file,
    length: table.rows.length,
    sourceRow: table.sourceRow,
    learner: texts(table, "student_id"),
    action: texts(table, "action"),
    reward: numbers(table, "reward"),
    episode: has("episode") ? texts(table, "episode") : undefined,
    step: has("step") ? numbers(table, "step") : undefined,
    propensity: has("propensity") ? numbers(table, "propensity") : undefined,
    terminal: has("terminal") ? new Uint8Array(numbers(table, "terminal", flag)) : undefined,
    stateSize: state.length / table.rows.length,
    state,
    mask: mask && new Uint8Array(mask),
    targetProbs: numbered(table, "target"),
    q: numbered(table, "q"),
  };
}

function checkColumns({ file, header }: Table): void {
  const missing = ["student_id", "action", "reward"].find((column) => !header.includes(column));
  if (missing) {
    const problem = `there is no such column in the first line, which has ${header.slice(0, 12).join(", ")}`;
    const remedy =
      "Give a decision log that starts with its header; lp train also reads event logs";
    throw new LogError({ file, column: missing }, problem, remedy);
  }
  if (header.includes("propensity_0") && !header.includes("propensity")) {
    const problem = "this page reads only the propensity of the action taken";
    const remedy = "Add that as a propensity column, or use lp train";
    throw new LogError({ file, column: "propensity_0" }, problem, remedy);
  }
}

function texts({ header, rows }: Table, column: string): TextColumn {
  const index = header.indexOf(column);
  return textColumn(rows.map((values) => values[index]));
}

function numbers(table: Table, column: string, format = decimal): Float64Array {
  const { file, header, rows, sourceRow } = table;
  const index = header.indexOf(column);
  return Float64Array.from(rows, (values, row) => {
    const value = format.parse(values[index]);
    if (Number.isFinite(value)) return value;
    const problem = `found ${JSON.stringify(values[index].slice(0, 40))}`;
    throw new LogError({ file, row: sourceRow[row], column }, problem, `Write ${format.expected}`);
  });
}

/** The columns `prefix_0`, `prefix_1`…, row by row. */
function numbered(table: Table, prefix: string, format = decimal): Float64Array | undefined {
  const width = table.header.filter((name) => new RegExp(`^${prefix}_\\d+$`).test(name)).length;
  if (width === 0) return undefined;
  const matrix = new Float64Array(table.rows.length * width);
  for (let index = 0; index < width; index++) {
    const column = `${prefix}_${index}`;
    if (!table.header.includes(column)) {
      const remedy = `Number the ${prefix}_ columns from 0, with no gaps`;
      throw new LogError({ file: table.file, column }, "there is no such column", remedy);
    }
    numbers(table, column, format).forEach((value, row) => {
      matrix[row * width + index] = value;
    });
  }
  return matrix;
}
