import { literal } from "./database.ts";
import type { Table } from "./table.ts";

/** What stands before a number's fraction. */
export type Mark = "." | ",";

const textFields = /_id$|^(skills?|tags|event_type|action|episode|answer|type|title|timestamp)$/;

/** A number with `mark` before its fraction, and perhaps the other mark between its thousands. */
function numberPattern(mark: Mark): string {
  const groups = `[1-9]\\d{0,2}([${mark === "." ? "," : "."} '\u00a0\u202f]\\d{3})+`;
  return `^[-+]?((\\d+|${groups})([${mark}]\\d*)?|[${mark}]\\d+)([eE][-+]?\\d+)?$`;
}
const patterns = { ".": new RegExp(numberPattern(".")), ",": new RegExp(numberPattern(",")) };

/** The number or percentage that `text` is if `mark` is its decimal mark. */
export function parseNumber(text: string, mark: Mark): number | undefined {
  const digits = text.replace(/\s?%$/, "");
  if (!patterns[mark].test(digits)) return undefined;
  const value = Number(digits.replace(mark === "." ? /[, ']/g : /[. ']/g, "").replace(",", "."));
  return digits === text ? value : value / 100;
}

const marks = new WeakMap<Table, Promise<Mark | undefined>>();

/** The mark that all of a table's numbers allow, if only one does. */
export function decimalMark(table: Table): Promise<Mark | undefined> {
  const mark = marks.get(table) ?? findMark(table);
  marks.set(table, mark);
  return mark;
}

async function findMark(table: Table): Promise<Mark | undefined> {
  const { database, options, parts, notice } = table.source;
  const cells = [...table.layout.fields.keys()]
    .filter((field) => !textFields.test(field))
    .map((field) => table.cell(field))
    .filter(({ type }) => type === "VARCHAR");
  if (options.decimal || cells.length === 0) return options.decimal ?? ".";
  const anyRow = async (from: string, where: string): Promise<boolean> =>
    (await database.texts(`select '' from ${from} where ${where} limit 1`)).length > 0;
  // Spreadsheets write semicolons where the decimal mark is a comma, so there 1.200 is in doubt.
  const doubtful = parts.some(({ delimiter }) => delimiter === ";") ? [",", "."] : [","];
  const tests = cells.flatMap(({ sql }) =>
    doubtful.map((mark) => `when contains(${sql}, '${mark}') then true`),
  );
  if (!(await anyRow(table.rows, `case ${tests.join(" ")} end`))) return ".";

  // One pattern over all the cells: compiling one for each column of a wide table takes seconds.
  const texts = `(select unnest([${cells.map(({ sql }) => sql)}]) as text from ${table.rows})`;
  const fits = (mark: Mark): string =>
    `regexp_matches(trim(text, ' %'), ${literal(numberPattern(mark))})`;
  function isShown(mark: Mark, other: Mark): Promise<boolean> {
    const mayTell = `contains(text, '${mark}') or text like '%${other}%${other}%'`;
    return anyRow(texts, `case when ${mayTell} then ${fits(mark)} and not ${fits(other)} end`);
  }
  const comma = await isShown(",", ".");
  const point = await isShown(".", ",");
  if (comma) notice("A comma in a number is read as its decimal mark.");
  return comma === point ? undefined : comma ? "," : ".";
}
