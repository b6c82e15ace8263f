import { type Database, literal } from "./database.ts";
import { type DateOrder, type IsoTime, toIso } from "./dates.ts";
import { isMissing, missingNumbers, parsedOrMarked, unreadableNumber } from "./numbers.ts";
import { readNumericTimes } from "./numeric-times.ts";
import { rowsWhere, type Table } from "./table.ts";
import { readCells } from "./text.ts";
import { shown } from "./wording.ts";

const field = "timestamp";
const orderNames = { dmy: "day/month/year", mdy: "month/day/year", ymd: "year/month/day" };

/** Milliseconds since 1970 for each row, or `NaN` where the time is missing. */
export async function readTimes(table: Table): Promise<Float64Array> {
  const { database } = table.source;
  const cell = table.cell(field);
  const { sql, type } = cell;
  if (!/^(VARCHAR|DATE|TIMESTAMP)/.test(type)) return readNumericTimes(table);
  const firstWhere = async (test: string): Promise<{ row: number; text: string } | undefined> => {
    const [found] = await database.rows<{ position: number; text: string }>(
      `select position::int as position, ${sql}::varchar as text from ${table.rows}
       where ${test} and not ${isMissing(table, cell)} limit 1`,
    );
    return found && { row: table.positions.indexOf(found.position), text: found.text };
  };
  const first = await firstWhere(`regexp_matches(${sql}::varchar, '\\d')`);
  if (!first || /^\s*-?[\d, ]+(\.\d*)?(e\+?\d+)?\s*$/i.test(first.text))
    return readNumericTimes(table);

  const parsed = parsedOrMarked(table, cell, milliseconds(sql));
  const times = await database.columns([parsed], table.rows, Float64Array);
  for (let row = 0; row < times.length; row++) {
    if (!isPlausible(times[row])) return readWrittenTimes(table);
  }
  if (type === "VARCHAR") {
    // Past the hour, anything but the digits of a clock is a zone.
    const zoned = `case when suffix(${sql}, 'Z') then true else regexp_matches(${sql}, '^.{14,}[^0-9:. ]') end`;
    await checkZones(
      table,
      (await firstWhere(`not ${zoned}`))?.row,
      (await firstWhere(zoned))?.row,
    );
  } else if (type !== "TIMESTAMP WITH TIME ZONE") await checkZones(table, 0, undefined);
  return times;
}

function milliseconds(sql: string): string {
  return `epoch_ms(try_cast(${sql} as timestamptz))::double`;
}

/** DuckDB reads 10/11/05 as a day in the year 10, so anything before 1900 is looked at again. */
function isPlausible(time: number): boolean {
  return Number.isNaN(time) || (time > -2.3e12 && time < 1e13);
}

/** Times that are not all in ISO 8601 are rewritten, and then handed to DuckDB for their zones. */
async function readWrittenTimes(table: Table): Promise<Float64Array> {
  const { database, options, notice } = table.source;
  const { codes, values: cells } = await readCells(table, field);
  const missing = new Set(missingNumbers(table));
  const blank = cells.map((cell) => missing.has(cell.trim()));
  const orders: DateOrder[] = options.dateOrder ? [options.dateOrder] : ["dmy", "mdy"];
  const readings = toIso(cells, orders).map((times, at) => ({
    order: orders[at],
    times,
    failures: times.filter((time) => !time).length,
  }));
  const [{ order, times, failures }, rival] = readings.sort((a, b) => a.failures - b.failures);

  const parsed = await parseIso(database, times);
  const where = (test: (code: number) => unknown): number[] =>
    rowsWhere(codes.length, (row) => Boolean(test(codes[row])));
  const bad = where(
    (code) => !blank[code] && (parsed[code] === unreadableNumber || !isPlausible(parsed[code])),
  );
  if (bad.length > 0) {
    const like = times.some((time) => time?.ordered)
      ? ` in the order ${orderNames[order]}, like the others`
      : "";
    const remedy =
      "Write times as 2025-03-14T09:30:00Z or as Unix seconds, or empty the cell to drop its row";
    throw await table.unexpected(bad, field, `a date and time${like}`, remedy);
  }
  const [doubtful] =
    rival?.failures === failures
      ? where((code) => times[code]?.iso !== rival.times[code]?.iso)
      : [];
  if (doubtful !== undefined) {
    const problem = `${shown(cells[codes[doubtful]])} may have the day or the month first, and no date in the column tells which`;
    throw await table.error(
      [doubtful],
      field,
      problem,
      "Pass --date-order dmy or --date-order mdy",
    );
  }
  if (rival && times.some((time) => time?.ordered))
    notice(`Dates are read as ${orderNames[order]}, the order that fits them all.`);
  const firstRow = (zoned: boolean): number | undefined =>
    times.some((time) => time?.zoned === zoned)
      ? codes.findIndex((code) => times[code]?.zoned === zoned)
      : undefined;
  await checkZones(table, firstRow(false), firstRow(true));
  return Float64Array.from(codes, (code) => (blank[code] ? Number.NaN : parsed[code]));
}

function parseIso(
  database: Database,
  times: readonly (IsoTime | undefined)[],
): Promise<Float64Array> {
  const list = literal(times.map((time) => time?.iso ?? "").join("\u001f"));
  return database.columns(
    [`coalesce(${milliseconds("iso")}, 'inf')`],
    `(select unnest(range(${times.length})) as place, unnest(string_split(${list}, chr(31))) as iso)`,
    Float64Array,
  );
}

/** A wrong zone for every time changes no gap between them. One for only some times does. */
async function checkZones(
  table: Table,
  localRow: number | undefined,
  zonedRow: number | undefined,
): Promise<void> {
  if (localRow === undefined || table.source.options.timeZone !== undefined) return;
  if (zonedRow !== undefined) {
    const remedy = "Say which zone it is in, as in --time-zone UTC or --time-zone Europe/Paris";
    throw await table.unexpected(
      [localRow],
      field,
      "a time with a zone, as other rows have",
      remedy,
    );
  }
  table.source.notice("Times have no zone and are read as UTC; --time-zone names another.");
}
