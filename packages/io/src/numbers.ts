import { literal } from "./database.ts";
import { type Cell, rowsWhere, type Table } from "./table.ts";
import { missingWords, readCells } from "./text.ts";
import { shown } from "./wording.ts";

/** What a column of numbers may hold. */
export interface NumberRule {
  /** As in "a number in (0, 1]". */
  expected: string;
  remedy: string;
  accepts?: (value: number) => boolean;
  /** Whether every row must have a value. Otherwise a missing one is `NaN`. */
  required?: boolean;
  /** Reads lower-case text that is no plain number, or returns `undefined`. */
  parse?: (text: string) => number | undefined;
}

type Mark = "." | ",";

/** Stands for a cell that cannot be read, as no cell may hold it. */
export const unreadableNumber = Number.POSITIVE_INFINITY;

const textFields = /_id$|^(skills?|tags|event_type|action|episode|answer|type|title|timestamp)$/;

/** A number with `mark` before its fraction, and perhaps the other mark between its thousands. */
function numberPattern(mark: Mark): string {
  const groups = `[1-9]\\d{0,2}([${mark === "." ? "," : "."} '\u00a0\u202f]\\d{3})+`;
  return `^[-+]?((\\d+|${groups})([${mark}]\\d*)?|[${mark}]\\d+)([eE][-+]?\\d+)?$`;
}
const patterns = { ".": new RegExp(numberPattern(".")), ",": new RegExp(numberPattern(",")) };

/** The spellings of "no value" in a number or a time. */
export function missingNumbers({ source, layout }: Table): string[] {
  const more = [...(layout.preset?.missing ?? []), ...(source.options.missing ?? [])];
  return [...missingWords, "", "None", "NaT", "-", ...more];
}

/** SQL for whether a cell is missing. It does not trim, which would triple a column's time. */
export function isMissing(table: Table, { sql, type }: Cell): string {
  return `(${sql} is null${type === "VARCHAR" ? ` or ${sql} in (${missingNumbers(table).map(literal)})` : ""})`;
}

/** Fetches what `parse` makes of each cell or, where that is NULL, a missing or unreadable number. */
export function fetchParsed(
  table: Table,
  cells: readonly Cell[],
  parse: (sql: string) => string,
): Promise<Float64Array> {
  const values = cells.map(
    (cell) => `coalesce(${parse(cell.sql)},
    case when ${isMissing(table, cell)} then 'nan'::double else 'inf'::double end)`,
  );
  return table.source.database.columns(values, table.rows, Float64Array);
}

/** Reads a column of numbers: in DuckDB if all are plain, and else one distinct cell at a time. */
export async function readNumbers(
  table: Table,
  field: string,
  rule: NumberRule,
): Promise<Float64Array> {
  const values = (await readPlain(table, [field])) ?? (await parseCells(table, field, rule));
  const bad = badRows(values, rule);
  if (bad.length > 0) throw await table.unexpected(bad, field, rule.expected, rule.remedy);
  return values;
}

/** Columns side by side, `[rows, fields]`. */
export async function readMatrix(
  table: Table,
  fields: readonly string[],
  rule: NumberRule,
): Promise<Float64Array> {
  const plain = fields.length > 0 ? await readPlain(table, fields) : undefined;
  if (plain && badRows(plain, rule).length === 0) return plain;
  const width = fields.length;
  const matrix = new Float64Array(table.length * width);
  for (const [column, field] of fields.entries()) {
    const values = await readNumbers(table, field, rule);
    for (let row = 0; row < values.length; row++) matrix[row * width + column] = values[row];
  }
  return matrix;
}

/** The numbers, if DuckDB alone can read them all. */
async function readPlain(
  table: Table,
  fields: readonly string[],
): Promise<Float64Array | undefined> {
  const cells = fields.map((field) => table.cell(field));
  if (missingNumbers(table).some((word) => /\d/.test(word))) return undefined;
  if (cells.some(({ type }) => type === "VARCHAR") && (await decimalMark(table)) !== ".")
    return undefined;
  const values = await fetchParsed(table, cells, (sql) => `try_cast(${sql} as double)`);
  return values.includes(unreadableNumber) ? undefined : values;
}

function badRows(values: Float64Array, { accepts, required }: NumberRule): number[] {
  const rows: number[] = [];
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (Number.isFinite(value) ? accepts && !accepts(value) : required || !Number.isNaN(value))
      rows.push(row);
  }
  return rows;
}

async function parseCells(table: Table, field: string, rule: NumberRule): Promise<Float64Array> {
  const mark = table.cell(field).type === "VARCHAR" ? await decimalMark(table) : ".";
  const { codes, values: cells } = await readCells(table, field);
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
    const rows = rowsWhere(codes.length, (row) => twoWays.has(codes[row]));
    const problem = `${shown(cells[codes[rows[0]]])} may have a decimal mark or a thousands separator`;
    throw await table.error(
      rows,
      field,
      problem,
      'Name the decimal mark: --decimal "." or --decimal ","',
    );
  }
  const values = new Float64Array(codes.length);
  for (let row = 0; row < codes.length; row++) values[row] = parsed[codes[row]];
  return values;
}

function parseNumber(text: string, mark: Mark): number | undefined {
  const digits = text.replace(/\s?%$/, "");
  if (!patterns[mark].test(digits)) return undefined;
  const value = Number(digits.replace(mark === "." ? /[, ']/g : /[. ']/g, "").replace(",", "."));
  return digits === text ? value : value / 100;
}

const marks = new WeakMap<Table, Promise<Mark | undefined>>();

/** The mark that all of a table's numbers allow, if only one does. */
function decimalMark(table: Table): Promise<Mark | undefined> {
  async function find(): Promise<Mark | undefined> {
    const { database, options, parts, notice } = table.source;
    const cells = [...table.layout.fields.keys()]
      .filter((field) => !textFields.test(field))
      .map((field) => table.cell(field))
      .filter(({ type }) => type === "VARCHAR");
    if (options.decimal || cells.length === 0) return options.decimal ?? ".";
    const anywhere = async (test: (sql: string) => string): Promise<boolean> => {
      const where = `case ${cells.map(({ sql }) => `when ${test(sql)} then true`).join(" ")} end`;
      return (
        (await database.texts(`select '' from ${table.rows} where ${where} limit 1`)).length > 0
      );
    };
    // Spreadsheets write semicolons where the decimal mark is a comma, so there 1.200 is in doubt.
    const doubtful = parts.some(({ delimiter }) => delimiter === ";") ? [",", "."] : [","];
    if (
      !(await anywhere((sql) => doubtful.map((mark) => `contains(${sql}, '${mark}')`).join(" or ")))
    )
      return ".";
    const fits = (sql: string, mark: Mark): string =>
      `regexp_matches(trim(${sql}, ' %'), ${literal(numberPattern(mark))})`;
    const comma = await anywhere((sql) => `${fits(sql, ",")} and not ${fits(sql, ".")}`);
    const point = await anywhere((sql) => `${fits(sql, ".")} and not ${fits(sql, ",")}`);
    if (comma) notice("A comma in a number is read as its decimal mark.");
    return comma === point ? undefined : comma ? "," : ".";
  }
  if (!marks.has(table)) marks.set(table, find());
  return marks.get(table) as Promise<Mark | undefined>;
}
