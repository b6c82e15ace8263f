import { readNumbers } from "./numbers.ts";
import { timeUnits } from "./options.ts";
import { rowsWhere, type Table } from "./table.ts";
import { counted } from "./wording.ts";

const field = "timestamp";

/** Unix seconds from 1979 to 2128. A thousand times as much is milliseconds, and so on. */
const [earliest, latest] = [3e8, 5e9];
/** A spreadsheet's serial days from 1995 to 2063. */
const [firstSerial, lastSerial] = [35_000, 60_000];
const serialOf1970 = 25_569;

/** Timestamps that are numbers, as milliseconds. */
export async function readNumericTimes(table: Table): Promise<Float64Array> {
  const { options, notice } = table.source;
  const times = await readNumbers(table, field, {
    expected: "a number, like the other times",
    remedy: "Write every time in the same way",
  });
  const { timeUnit } = options;
  if (timeUnit)
    return times.map(
      (time) => (time - (timeUnit === "days" ? serialOf1970 : 0)) * timeUnits[timeUnit],
    );
  const all = (test: (time: number) => boolean): boolean =>
    times.every((time) => Number.isNaN(time) || test(time));
  const ambiguous = (row: number, problem: string): Promise<Error> =>
    table.error(
      [row],
      field,
      `${times[row]} ${problem}`,
      "Name the unit with --time-unit s, ms, us, ns or days",
    );

  if (all((time) => !Number.isNaN(fromDigits(time)))) {
    notice("Times are read as the digits of a date in UTC, year first.");
    return times.map(fromDigits);
  }
  if (all((time) => time >= firstSerial && time <= lastSerial)) {
    throw await ambiguous(
      times.findIndex(Number.isFinite),
      "may be a spreadsheet's count of days, or seconds",
    );
  }
  if (all((time) => time < earliest)) {
    notice(
      "Times are too small to be Unix times, and are read as seconds from some start; --time-unit names another unit.",
    );
    return times.map((time) => time * 1000);
  }

  const odd = rowsWhere(
    times.length,
    (row) => times[row] > 0 && Number.isNaN(fromUnix(times[row])),
  );
  if (odd.length > 0)
    throw await ambiguous(odd[0], "is no recent Unix time, so the unit of the times is unclear");
  let unset = 0;
  for (let row = 0; row < times.length; row++) {
    if (times[row] <= 0) unset++;
    times[row] = fromUnix(times[row]);
  }
  if (unset > 0)
    notice(`A Unix time of 0 or less is read as no time, in ${counted(unset, "row")}.`);
  return times;
}

function fromUnix(time: number): number {
  for (let scale = 1; scale <= 1e9; scale *= 1000) {
    if (time >= earliest * scale && time < latest * scale)
      return scale === 1 ? time * 1000 : time / (scale / 1000);
  }
  return Number.NaN;
}

/** 20250314, 202503140930 or 20250314093000. */
function fromDigits(time: number): number {
  const match = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)?)?$/.exec(String(time));
  if (!match) return Number.NaN;
  const [, year, month, day, hour = "00", minute = "00", second = "00"] = match;
  return Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}Z`);
}
