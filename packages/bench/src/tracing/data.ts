import { join } from "node:path";
import { cleanEvents, type EventLog } from "@lp/encoding";
import { type LogOptions, readLog } from "@lp/io";

/** The path of a file in the folder of public data sets that `LP_DATA` names. */
export function dataFile(name: string): string {
  if (!process.env.LP_DATA) throw new Error("Set LP_DATA to the folder of public data sets.");
  return join(process.env.LP_DATA, name);
}

export async function readEvents(name: string, options?: LogOptions): Promise<EventLog> {
  const log = await readLog(dataFile(name), options);
  if (log.kind !== "events") throw new Error(`${name} is not an event log.`);
  return cleanEvents(log.columns);
}
