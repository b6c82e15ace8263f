import { checkNumber, type JobOptions, OptionError } from "@lp/core";

const dateOrders = ["dmy", "mdy", "ymd"] as const;

/** Milliseconds in each unit that a numeric timestamp can have. */
export const timeUnits = { days: 86_400_000, s: 1000, ms: 1, us: 1e-3, ns: 1e-6 } as const;

/** How to read a file. Each is needed only where the file alone does not settle the matter. */
export interface ReadOptions extends JobOptions {
  /**
   * The file's name for each column, as in `{ student_id: "user" }`. A value may also be `a+b`
   * (several columns), `@row` (the row's number) or `@file` (the file's name); an empty one leaves the column out; and
   * `{ "state_*": "feature_*" }` maps a numbered family.
   */
  map?: Readonly<Record<string, string>>;
  /** The name of a preset, or `none`. By default it is recognised from the header. */
  preset?: string;
  /** The names of the columns, for a file with no header. */
  columns?: readonly string[];
  /** The order of a date such as 03/04/2025. By default, the only one that fits every date. */
  dateOrder?: (typeof dateOrders)[number];
  /** The IANA zone of times that state none. Default: `UTC`. */
  timeZone?: string;
  /** The unit of numeric timestamps. By default, the one that makes them recent Unix times. */
  timeUnit?: keyof typeof timeUnits;
  /** The decimal mark. By default, the one that the file's numbers show. */
  decimal?: "." | ",";
  /** The `score` of a perfect answer. Default: the `max_score` column, or else 1. */
  scoreMax?: number;
  /** What separates an event's skills. Default: `;`. */
  skillSeparator?: string;
  /** More spellings of "no value" in numbers and skills, such as `-1`. */
  missing?: readonly string[];
  /** A WHATWG encoding label, such as `windows-1252`. Default: `utf-8`. */
  encoding?: string;
}

/** How to read a log. */
export interface LogOptions extends ReadOptions {
  /** Which kind of log it is. By default, its columns tell. */
  kind?: "events" | "decisions";
}

/** Input past these is refused. */
export const limits = {
  lineBytes: 2_000_000,
  headerBytes: 250_000,
  jsonValueBytes: 128_000_000,
  actions: 1000,
  skills: 200_000,
  skillsPerRow: 500,
} as const;

export function checkOptions(options: ReadOptions): void {
  const { dateOrder, timeUnit, decimal, scoreMax, skillSeparator, encoding, timeZone } = options;
  checkChoice("The date order", dateOrder, dateOrders);
  checkChoice("The time unit", timeUnit, Object.keys(timeUnits));
  checkChoice("The decimal mark", decimal, [".", ","]);
  if (scoreMax !== undefined) checkNumber("The highest score", scoreMax, { above: 0 });
  if (skillSeparator === "") throw new OptionError("The skill separator must not be empty.");
  try {
    new TextDecoder(encoding);
  } catch {
    throw new OptionError(`Unknown encoding "${encoding}". Use one such as windows-1252.`);
  }
  try {
    if (timeZone !== undefined) new Intl.DateTimeFormat("en", { timeZone });
  } catch {
    throw new OptionError(`Unknown time zone "${timeZone}". Use a name such as Europe/Paris.`);
  }
}

function checkChoice(name: string, value: string | undefined, choices: readonly string[]): void {
  if (value === undefined || choices.includes(value)) return;
  const allowed = choices.map((choice) => `"${choice}"`).join(", ");
  throw new OptionError(`${name} must be one of ${allowed}; got "${value}".`);
}
