import type { DecisionColumns, EventColumns } from "@lp/core";
import { checkActionColumns } from "./actions.ts";
import { Database } from "./database.ts";
import { readDecisions } from "./decisions.ts";
import { readEvents } from "./events.ts";
import { nameKey } from "./header.ts";
import { type Layout, layOut } from "./layout.ts";
import type { LogOptions } from "./options.ts";
import { choosePreset } from "./presets.ts";
import { decisionSchema, eventSchema } from "./schemas.ts";
import { openSource, type Reading, type Source } from "./source.ts";
import { Table } from "./table.ts";
import { counted } from "./wording.ts";

/** A log's columns, with an account of how they were read. */
export type Log =
  | { kind: "events"; columns: EventColumns; reading: Reading }
  | { kind: "decisions"; columns: DecisionColumns; reading: Reading };

/**
 * Reads an event log or a decision log from a file, a folder, a pattern such as `logs/*.csv.gz`,
 * or `-` for standard input. Rows keep their order. A value that cannot be read, or that could be
 * read in two ways, is a `LogError` with its file, row and column.
 */
export function readLog(path: string, options: LogOptions = {}): Promise<Log> {
  return Database.use(options, async (database) => {
    const { source, layout } = await openLog(database, path, options);
    return loadLog(source, layout);
  });
}

export async function openLog(
  database: Database,
  path: string,
  options: LogOptions,
): Promise<{ source: Source; layout: Layout; kind: Log["kind"] }> {
  const source = await openSource(database, path, [eventSchema, decisionSchema], options);
  const preset = choosePreset(source.header, source.parts[0].preset ?? options.preset);
  const kind = options.kind ?? kindOf(source, preset !== undefined);
  const layout =
    kind === "events" ? layOut(source, eventSchema, preset) : layOut(source, decisionSchema);
  checkActionColumns(source.reading.path, layout);
  return { source, layout, kind };
}

export async function loadLog(source: Source, layout: Layout): Promise<Log> {
  const { reading, options } = source;
  options.onProgress?.({ stage: "Reading the log", done: 0, total: 1 });
  const table = await Table.load(source, layout);
  const log: Log =
    layout.schema === eventSchema
      ? { kind: "events", columns: await readEvents(table), reading }
      : { kind: "decisions", columns: await readDecisions(table), reading };
  noticeDropped(source);
  return log;
}

export function noticeDropped({ reading, options }: Source): void {
  for (const [reason, count] of Object.entries(reading.dropped)) {
    options.onNotice?.(
      `Left out ${counted(count, "row")}: ${count === 1 ? "it" : "each"} ${reason}.`,
    );
  }
}

function kindOf({ header, options, notice }: Source, hasPreset: boolean): Log["kind"] {
  const mapped = new Set(
    Object.entries(options.map ?? {})
      .filter(([, name]) => name !== "")
      .map(([field]) => nameKey(field.replace("*", "0"))),
  );
  const keys = new Set([...header.map(nameKey), ...mapped]);
  if (mapped.has("reward")) return "decisions";
  if (hasPreset || mapped.has("correct") || mapped.has("score")) return "events";
  const outcome = keys.has("correct") || keys.has("score");
  const ownState = keys.has("state0") || keys.has("target0");
  if (!outcome || !keys.has("contentid")) {
    return keys.has("reward") ||
      ownState ||
      (keys.has("action") && !outcome && !keys.has("contentid"))
      ? "decisions"
      : "events";
  }
  if (!keys.has("reward") || !keys.has("action")) return "events";
  const kind = ownState ? "decisions" : "events";
  notice(`The file has the columns of both kinds of log, and is read as ${kind}; --kind chooses.`);
  return kind;
}
