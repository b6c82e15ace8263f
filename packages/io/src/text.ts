import type { TextColumn } from "@lp/core";
import { rowsWhere, type Table } from "./table.ts";
import { listed, shown } from "./wording.ts";

/** How databases, R, pandas and spreadsheets write "no value". */
export const missingWords: readonly string[] = [
  "NA",
  "N/A",
  "n/a",
  "#N/A",
  "NULL",
  "null",
  "NaN",
  "nan",
  "\\N",
  "<NA>",
];

/** Cells as they are, `[rows, fields]`, with each distinct one stored once, in no particular order. */
export async function readCells(table: Table, ...fields: string[]): Promise<TextColumn> {
  const { database } = table.source;
  const texts = fields.map((field) => `coalesce(${table.cell(field).sql}::varchar, '')`);
  const width = fields.length;
  const cells =
    width === 1
      ? `(select place, ${texts} as text from ${table.rows})`
      : `(select place * ${width} + unnest(range(${width})) as place, unnest([${texts}]) as text from ${table.rows})`;
  const known = database.newName();
  await database.run(`create table ${known} as select distinct text from ${cells}`);
  const values = await database.texts(`select text from ${known} order by rowid`);
  const coded = `${cells} join ${known} using (text)`;
  const codes = await database.columns([`${known}.rowid::int`], coded, Int32Array);
  await database.run(`drop table ${known}`);
  return { codes, values };
}

/** Gives each value of `column` a new text, and numbers them again in order of first appearance. */
export function recode(column: TextColumn, texts: readonly string[]): TextColumn {
  const { codes } = column;
  const codeOf = new Map<string, number>([["", -1]]);
  const values: string[] = [];
  const unseen = -2;
  const newCodes = new Int32Array(texts.length).fill(unseen);
  // Unchanged texts are still distinct, which spares a million learners their look-ups.
  const changed = texts.some((text, code) => text !== column.values[code]);
  for (let row = 0; row < codes.length; row++) {
    const old = codes[row];
    if (old < 0) continue;
    if (newCodes[old] === unseen) {
      newCodes[old] = codeOf.get(texts[old]) ?? values.push(texts[old]) - 1;
      if (changed) codeOf.set(texts[old], newCodes[old]);
    }
    codes[row] = newCodes[old];
  }
  return { codes, values };
}

/** Trims text, drops what cannot be seen and composes accents, so that what looks the same is the same. */
export function tidy(text: string): string {
  if (/^[!-~]*$/.test(text)) return text;
  return text
    .replaceAll("\u00a0", " ")
    .replace(/[\0\u200b]/g, "")
    .trim()
    .normalize();
}

/** Free text, such as a title, in which every word means what it says. */
export async function readText(table: Table, field: string): Promise<TextColumn> {
  const cells = await readCells(table, field);
  return recode(cells, cells.values.map(tidy));
}

/** Kinds of content or event. Spellings such as `quiz` and `QUIZ` become the first of them. */
export async function readKinds(table: Table, field: string): Promise<TextColumn> {
  const kinds = await readIds(table, field);
  const keyOf = (kind: string): string => kind.normalize("NFKC").toLowerCase().replace(/\.$/, "");
  const first = new Map(kinds.values.toReversed().map((kind) => [keyOf(kind), kind]));
  return recode(
    kinds,
    kinds.values.map((kind) => first.get(keyOf(kind)) ?? kind),
  );
}

/** Identifiers. They stay text, so `007` and `7` are two of them. */
export async function readIds(table: Table, field: string): Promise<TextColumn> {
  const cells = await readCells(table, field);
  const texts = blankMissing(table, field, cells.values.map(tidy));
  const rounded = texts.map(isRounded);
  if (rounded.includes(true)) {
    const rows = rowsWhere(table.length, (row) => rounded[cells.codes[row]]);
    const remedy =
      "A spreadsheet has rounded it, so different ids may have become one. Export the column as text";
    throw await table.unexpected(rows, field, "an id with all its digits", remedy);
  }
  return recode(cells, restoreWholeNumbers(texts));
}

/** Empties the texts that stand for "no value", and says so. */
export function blankMissing(
  table: Table,
  field: string,
  texts: readonly string[],
  more: readonly string[] = [],
): string[] {
  const words = new Set([...missingWords, ...more]);
  const found = [...new Set(texts.filter((text) => words.has(text)))].sort();
  if (found.length > 0) {
    table.source.notice(
      `In ${shown(table.nameOf(field))}, ${listed(found.map(shown))} is read as no value.`,
    );
  }
  return texts.map((text) => (words.has(text) ? "" : text));
}

const floatingWholeNumber = /^-?(\d+[.,]0+|\d(\.\d+)?[eE]\+\d\d?)$/;

/**
 * Undoes what pandas and R do to a column of whole numbers: `1.0`, `1e+05`. A column that also
 * has fractions, such as sections 1.0 and 1.1, is left as it is.
 */
export function restoreWholeNumbers(texts: string[]): string[] {
  const restore = (text: string): string =>
    /e/i.test(text) ? String(Number(text)) : text.replace(/[.,]0+$/, "");
  const restored = texts.map((text) => (floatingWholeNumber.test(text) ? restore(text) : text));
  return restored.some((text) => /^-?\d+[.,]\d+$/.test(text)) ? texts : restored;
}

/** As in 1.23457E+17: a spreadsheet writes a number this way from twelve digits on. */
function isRounded(text: string): boolean {
  const match = /^\d[.,](\d+)[eE]\+(\d\d)$/.exec(text);
  if (!match) return false;
  const [, digits, exponent] = match;
  return Number(exponent) >= 11 && digits.length < Number(exponent);
}

export function textAt({ codes, values }: TextColumn, row: number): string | undefined {
  return values[codes[row]];
}
