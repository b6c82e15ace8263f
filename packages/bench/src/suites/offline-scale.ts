/** The whole of `lp train` on a CSV file at the offline paper's scale, times the argument. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { OfflineModel } from "@lp/pipeline";
import { loadModel } from "@lp/pipeline/node";
import type { OfflineReport } from "@lp/report";
import { tutoringPlatform } from "@lp/simulator";
import { useBackend } from "@lp/tensor";
import { measureLp } from "../command.ts";
import { truthOf } from "../offline/tutoring.ts";

const [times = "1", ...simulation] = process.argv.slice(2);
const learners = Math.round(16_080 * Number(times));
const folder = mkdtempSync(join(tmpdir(), "lp-"));
try {
  const log = join(folder, "events.csv");
  measureLp("simulate", "--learners", String(learners), "--out", log, ...simulation);
  const { result, seconds, gigabytes } = measureLp<OfflineReport>("train", log, "--out", folder);
  console.log(
    `${result.log.decisions} decisions: ${seconds.toFixed(0)} s, ${gigabytes.toFixed(2)} GB`,
  );
  console.log(result.verdict, result.improvement);
  await useBackend("auto");
  const { model } = await loadModel<OfflineModel>(folder, "offline");
  const truth = await truthOf(tutoringPlatform(), model, 1000);
  console.log({ return: truth.return, skillGain: truth.skillGain });
} finally {
  rmSync(folder, { recursive: true });
}
