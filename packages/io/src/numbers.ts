import { literal } from "./database.ts";
import { decimalMark, type Mark, parseNumber } from "./decimal-mark.ts";
import type { NumberRule } from "./rules.ts";
import { type Cell, rowsWhere, type Table } from "./table.ts";
import { missingWords, readCells } from "./text.ts";
import { shown } from "./wording.ts";

/** Stands for a cell that cannot be read, as no cell may hold it. */
export const unreadableNumber = Number.POSITIVE_INFINITY;

/** The spellings of "no value" in a number or a time. */
export function missingNumbers({ source, layout }: Table): string[] {
  const more = [...(layout.preset?.missing ?? []), ...(source.options.missing ?? [])];
  return [...missingWords, "", "None", "NaT", "-", ...more];
}

/** SQL for whether a cell is missing. It does not trim, which would triple a column's time. */
export function isMissing(table: Table, { sql, type }: Cell): string {
  const isWord = `${sql} in (${missingNumbers(table).map(literal)})`;
  return `(${sql} is null${type === "VARCHAR" ? ` or ${isWord}` : ""})`;
}

/** SQL for a cell's `parsed` value or, where that is NULL, a missing or an unreadable number. */
export function parsedOrMarked(table: Table, cell: Cell, parsed: string): string {
  return `coalesce(${parsed}, case when ${isMissing(table, cell)} then 'nan'::double else 'inf'::double end)`;
}

export function readNumbers(table: Table, field: string, rule: NumberRule): Promise<Float64Array> {
  return readMatrix(table, [field], rule);
}

/**
 * Reads columns of numbers side by side, `[rows, fields]`. DuckDB reads the plain ones, and a column
 * with any other cell is parsed here, once for each distinct cell.
 */
export async function readMatrix(
  table: Table,
  fields: readonly string[],
  rule: NumberRule,
): Promise<Float64Array> {
  const width = fields.length;
  if (width === 0) return new Float64Array();
  const matrix = await readPlain(table, fields, rule);
  const unread = columnsWith(unreadableNumber, matrix, width);
  for (const isText of [true, false]) {
    const columns = unread.filter((at) => (table.cell(fields[at]).type === "VARCHAR") === isText);
    if (columns.length === 0) continue;
    const names = columns.map((column) => fields[column]);
    const values = await parseCells(table, names, rule, isText ? await decimalMark(table) : ".");
    for (let row = 0; row < table.length; row++) {
      for (let at = 0; at < columns.length; at++)
        matrix[row * width + columns[at]] = values[row * columns.length + at];
    }
  }
  const refused = refusedPlaces(matrix, rule);
  if (refused.length === 0) return matrix;
  const { rows, field } = inFirstColumn(refused, fields);
  throw await table.unexpected(rows, field, rule.expected, rule.remedy);
}

async function readPlain(
  table: Table,
  fields: readonly string[],
  { required }: NumberRule,
): Promise<Float64Array> {
  const cells = fields.map((field) => table.cell(field));
  const mark = cells.some(({ type }) => type === "VARCHAR") ? await decimalMark(table) : ".";
  if (mark === undefined || missingNumbers(table).some((word) => /\d/.test(word)))
    return new Float64Array(table.length * fields.length).fill(unreadableNumber);
  const values = cells.map((cell) => {
    // Beside a decimal comma, a point parts the thousands; it is spoiled here, and parsed later.
    const plain =
      mark === "," && cell.type === "VARCHAR" ? `translate(${cell.sql}, ',.', '.x')` : cell.sql;
    const parsed = `try_cast(${plain} as double)`;
    // A wide table is planned much sooner with no test for missing values.
    return required ? `coalesce(${parsed}, 'inf'::double)` : parsedOrMarked(table, cell, parsed);
  });
  return table.source.database.columns(values, table.rows, Float64Array);
}

function columnsWith(value: number, matrix: Float64Array, width: number): number[] {
  const columns = new Set<number>();
  let place = matrix.indexOf(value);
  for (; place >= 0 && columns.size < width; place = matrix.indexOf(value, place + 1))
    columns.add(place % width);
  return [...columns].sort((a, b) => a - b);
}

function refusedPlaces(values: Float64Array, rule: NumberRule): number[] {
  const { min = -Number.MAX_VALUE, max = Number.MAX_VALUE, whole, required } = rule;
  const places: number[] = [];
  for (let place = 0; place < values.length; place++) {
    const value = values[place];
    const fits = value >= min && value <= max && (!whole || Number.isInteger(value));
    if (!fits && (required || !Number.isNaN(value))) places.push(place);
  }
  return places;
}

/** Of some places in a matrix, those that share the first one's column. */
function inFirstColumn(
  places: readonly number[],
  fields: readonly string[],
): { rows: number[]; field: string } {
  const width = fields.length;
  const column = places[0] % width;
  const rows = places.filter((at) => at % width === column).map((at) => (at - column) / width);
  return { rows, field: fields[column] };
}

async function parseCells(
  table: Table,
  fields: readonly string[],
  rule: NumberRule,
  mark: Mark | undefined,
): Promise<Float64Array> {
  const { codes, values: cells } = await readCells(table, ...fields);
  const missing = new Set(missingNumbers(table).map((word) => word.toLowerCase()));
  const twoWays = new Set<number>();
  const parsed = Float64Array.from(cells, (cell, code) => {
    const text = cell.normalize("NFKC").trim().toLowerCase().replace("−", "-");
    if (missing.has(text)) return Number.NaN;
    const [point, comma] = [parseNumber(text, "."), parseNumber(text, ",")];
    if (point === undefined || comma === undefined || point === comma) {
      const value = point ?? comma ?? rule.parse?.(text) ?? unreadableNumber;
      return missing.has(String(value)) ? Number.NaN : value;
    }
    if (mark === undefined) twoWays.add(code);
    return mark === "," ? comma : point;
  });
  if (twoWays.size > 0) {
    const places = rowsWhere(codes.length, (place) => twoWays.has(codes[place]));
    const { rows, field } = inFirstColumn(places, fields);
    const problem = `${shown(cells[codes[places[0]]])} may have a decimal mark or a thousands separator`;
    const remedy = 'Name the decimal mark: --decimal "." or --decimal ","';
    throw await table.error(rows, field, problem, remedy);
  }
  const values = new Float64Array(codes.length);
  for (let place = 0; place < codes.length; place++) values[place] = parsed[codes[place]];
  return values;
}
