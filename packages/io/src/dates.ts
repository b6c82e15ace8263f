import type { ReadOptions } from "./options.ts";

export type DateOrder = NonNullable<ReadOptions["dateOrder"]>;

/** A written time, in ISO 8601. */
export interface IsoTime {
  iso: string;
  /** Whether it states its zone. */
  zoned: boolean;
  /** Whether it rests on the order that was given. */
  ordered: boolean;
}

const months =
  "january february march april may june july august september october november december".split(
    " ",
  );
const weekday = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
const date =
  /^(\d{1,4}|[a-z]{3,9})[-/., ]+(\d{1,2}|[a-z]{3,9})[-/., ]+(\d{4}|\d{1,2})\.?(?=$|[-t ,])/i;
const clock =
  /^(?:[-t ,]+(\d{1,2})[:.](\d\d)(?:[:.](\d\d)(?:[.,:](\d+))?)?\s*(?:([ap])\.?m\.?(?![a-z]))?\s*(.*))?$/i;

/**
 * Rewrites dates and times as people write them: `10/14/05 14:51`, `14.10.2005`, `Oct 14, 2005
 * 2:51 PM`. There is a list for each of `orders`, with `undefined` for a cell that is no such time
 * when its numbers come in that order.
 */
export function toIso(
  cells: readonly string[],
  orders: readonly DateOrder[],
): (IsoTime | undefined)[][] {
  // Nearly every cell of a log differs, but its days and its times of day are few.
  const daysOf = remembering((text) => orders.map((order) => readDay(text, order)));
  const clockOf = remembering(readClock);
  const readings = orders.map((): (IsoTime | undefined)[] => []);
  for (const cell of cells) {
    const text = cell.normalize("NFKC").trim().replace(weekday, "");
    const written = date.exec(text)?.[0] ?? "";
    const time = clockOf(text.slice(written.length));
    daysOf(written).forEach((day, at) => {
      readings[at].push(
        day && time && { iso: `${day.iso} ${time.iso}`, zoned: time.zoned, ordered: day.ordered },
      );
    });
  }
  return readings;
}

function readDay(text: string, order: DateOrder): Omit<IsoTime, "zoned"> | undefined {
  const parts = date.exec(text)?.slice(1);
  if (!parts) return undefined;
  const named = parts.findIndex((part) => /[a-z]/i.test(part));
  const ownOrder = /^\d{4}$/.test(parts[0]) ? "ymd" : ["mdy", "dmy"][named];
  const [yearText, monthText, dayText] = [..."ymd"].map(
    (letter) => parts[(ownOrder ?? order).indexOf(letter)],
  );
  const month =
    named < 0
      ? Number(monthText)
      : months.findIndex((name) => name.startsWith(monthText.toLowerCase())) + 1;
  const century = Number(yearText) < 70 ? 2000 : 1900;
  const year = Number(yearText) + (yearText.length > 2 ? 0 : century);
  const day = new Date(Date.UTC(year, month - 1, Number(dayText)));
  if (yearText.length % 2 === 1 || day.getUTCMonth() !== month - 1 || day.getUTCFullYear() !== year)
    return undefined;
  return { iso: day.toISOString().slice(0, 10), ordered: ownOrder === undefined };
}

function readClock(text: string): Omit<IsoTime, "ordered"> | undefined {
  const time = clock.exec(text);
  if (!time) return undefined;
  const [, hours = "0", minutes = "00", seconds = "00", fraction = "0", half, zoneText = ""] = time;
  if (half && Number(hours) > 12) return undefined;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const zone = zoneText.replace(/^(UTC|GMT)(?=[-+])| \(.*\)$/g, "").replace(/^z$/i, "Z");
  const suffix = /^([-+]|Z?$)/.test(zone) ? zone.replace(/^([-+])(\d)(?!\d)/, "$10$2") : ` ${zone}`;
  return { iso: `${hour}:${minutes}:${seconds}.${fraction}${suffix}`, zoned: zone !== "" };
}

/** `read`, run once for each text. */
function remembering<Result>(read: (text: string) => Result): (text: string) => Result {
  const results = new Map<string, Result>();
  return (text) => {
    if (!results.has(text)) results.set(text, read(text));
    return results.get(text) as Result;
  };
}
