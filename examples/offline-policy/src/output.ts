import { resolve } from "node:path";
import type { Progress } from "@lp/core";
import type { Estimate } from "@lp/ope";
import type { OfflineTraining } from "@lp/pipeline";
import { saveModel } from "@lp/pipeline/node";
import { renderOfflineReport } from "@lp/report";
import type { Comparison } from "@lp/simulator";

export function estimated({ value, lower, upper }: Estimate): string {
  if (value === null) return "undefined";
  return lower === null || upper === null
    ? value.toFixed(3)
    : `${value.toFixed(3)} (${lower.toFixed(3)} to ${upper.toFixed(3)})`;
}

export function measured({ difference, standardError }: Comparison): string {
  return `${difference.toFixed(3)} ± ${(1.96 * standardError).toFixed(3)}`;
}

let lastStage = "";

export function showStage({ stage }: Progress): void {
  if (stage !== lastStage) console.error(`${stage}…`);
  lastStage = stage;
}

/** Saves the model with its report, and returns the report's path. */
export async function save(folder: string, { model, report }: OfflineTraining): Promise<string> {
  await saveModel(folder, model, {
    "report.html": renderOfflineReport(report),
    "report.json": JSON.stringify(report),
  });
  return resolve(folder, "report.html");
}
