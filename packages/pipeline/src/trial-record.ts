import { appendFile, mkdir, readFile, truncate } from "node:fs/promises";
import { dirname } from "node:path";
import { LogError } from "@lp/core";
import type { TuningTrial } from "./offline/tune.ts";

/** The options that make `tuneOffline` resume from a file, and add to it. */
export interface TrialRecord {
  finished: TuningTrial[];
  onTrial(trial: TuningTrial): Promise<void>;
}

/**
 * Opens a file with a line of JSON for each finished trial, or creates it. A last line that a crash
 * cut short is dropped, so that trial runs again.
 */
export async function openTrialRecord(file: string): Promise<TrialRecord> {
  await mkdir(dirname(file), { recursive: true });
  const text = await readFile(file, { encoding: "utf8", flag: "a+" });
  const wholeLines = text.slice(0, text.lastIndexOf("\n") + 1);
  const finished = wholeLines.split("\n").flatMap((line, index): TuningTrial[] => {
    try {
      return line.trim() === "" ? [] : [{ ...JSON.parse(line) }];
    } catch {
      const remedy = "Remove it, and that trial will run again";
      throw new LogError({ file, row: index + 1 }, "the line is not whole JSON", remedy);
    }
  });
  await truncate(file, Buffer.byteLength(wholeLines));
  return {
    finished,
    onTrial: (trial) => appendFile(file, `${JSON.stringify(trial)}\n`, { flush: true }),
  };
}
