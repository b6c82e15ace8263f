/** `pnpm bench tracing [quality|speed]`: knowledge tracing on the public logs in `LP_DATA`. */
import { type TraceOptions, traceKnowledge } from "@lp/state-encoder";
import { useBackend } from "@lp/tensor";
import { runPeer } from "../peer.ts";
import { dataFile, readEvents } from "../tracing/data.ts";
import { predictExam } from "../tracing/exam.ts";

const [part] = process.argv.slice(2);
const models: Record<string, TraceOptions> = {
  "knowledge model alone": { maxSteps: 0 },
  default: {},
  "the paper's widths": { stateSize: 128, resourceSize: 64 },
};
await useBackend();
const dbe = await readEvents("dbe-kt22/events.csv");

if (part !== "quality") {
  const peer = runPeer<{ auc: number; seconds: number }>(
    "dkt",
    dataFile("dbe-kt22/events.csv"),
    0.803,
  );
  const rows = [{ model: "PyTorch DKT, training only", ...peer }];
  for (const [model, options] of Object.entries(models)) {
    const start = performance.now();
    const { auc } = await traceKnowledge(dbe, options);
    rows.push({ model, auc: auc ?? 0, seconds: (performance.now() - start) / 1000 });
  }
  console.table(
    rows.map(({ model, auc, seconds }) => ({
      model,
      auc: auc.toFixed(4),
      seconds: seconds.toFixed(2),
      "share of DKT's time": (seconds / peer.seconds).toFixed(2),
    })),
  );
}

if (part !== "speed") {
  const forget = await readEvents("forget-se/forget_se.csv", {
    map: { student_id: "user_id", content_id: "qid", skills: "sequence_id", timestamp: "log_id" },
    timeUnit: "s",
  });
  const logs = {
    "DBE-KT22": dbe,
    EdNet: await readEvents("ednet/events.csv"),
    "FORGET-SE": forget,
  };
  const rows = [];
  for (const [name, log] of Object.entries(logs)) {
    for (const [model, options] of Object.entries(models)) {
      const { answers, auc, logLoss, brier, calibrationError } = await traceKnowledge(log, options);
      const scores = Object.entries({ auc, logLoss, brier, calibrationError });
      rows.push({
        log: name,
        model,
        answers,
        ...Object.fromEntries(scores.map(([key, score]) => [key, score?.toFixed(4)])),
      });
    }
  }
  console.table(rows);
  console.table(await predictExam(forget));
}
