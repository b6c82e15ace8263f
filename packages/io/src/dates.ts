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
 * Rewrites a date and time as people write them: `10/14/05 14:51`, `14.10.2005`, `Oct 14, 2005
 * 2:51 PM`. Returns `undefined` if `written` is no such time when its numbers come in `order`.
 */
export function toIso(written: string, order: DateOrder): IsoTime | undefined {
  const text = written.normalize("NFKC").trim().replace(weekday, "");
  const [whole, ...parts] = date.exec(text) ?? [];
  const time = whole && clock.exec(text.slice(whole.length));
  if (!time) return undefined;

  const named = parts.findIndex((part) => /[a-z]/i.test(part));
  const ownOrder = /^\d{4}$/.test(parts[0])
    ? "ymd"
    : named === 0
      ? "mdy"
      : named === 1
        ? "dmy"
        : undefined;
  const [yearText, monthText, dayText] = [..."ymd"].map(
    (letter) => parts[(ownOrder ?? order).indexOf(letter)],
  );
  const month =
    named < 0
      ? Number(monthText)
      : months.findIndex((name) => name.startsWith(monthText.toLowerCase())) + 1;
  const year = Number(yearText) + (yearText.length > 2 ? 0 : Number(yearText) < 70 ? 2000 : 1900);
  const day = new Date(Date.UTC(year, month - 1, Number(dayText)));
  if (yearText.length % 2 === 1 || day.getUTCMonth() !== month - 1 || day.getUTCFullYear() !== year)
    return undefined;

  const [, hours = "0", minutes = "00", seconds = "00", fraction = "0", half, zoneText = ""] = time;
  if (half && Number(hours) > 12) return undefined;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const zone = zoneText.replace(/^(UTC|GMT)(?=[-+])| \(.*\)$/g, "").replace(/^z$/i, "Z");
  const suffix = /^([-+]|Z?$)/.test(zone) ? zone.replace(/^([-+])(\d)(?!\d)/, "$10$2") : ` ${zone}`;
  return {
    iso: `${day.toISOString().slice(0, 10)} ${hour}:${minutes}:${seconds}.${fraction}${suffix}`,
    zoned: zone !== "",
    ordered: ownOrder === undefined,
  };
}
