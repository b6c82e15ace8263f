import type { DecisionColumns, Progress } from "@lp/core";
import { evaluateLog, type OfflineTraining, trainOffline } from "@lp/pipeline";
import {
  html,
  lineChart,
  type OfflineReport,
  renderEvaluationReport,
  renderOfflineReport,
} from "@lp/report";
import { decisionColumns, simulateDecisions, tabularProblem } from "@lp/simulator";
import { useBackend } from "@lp/tensor";
import type { Job, Update } from "./messages.ts";
import { readLog } from "./read-log.ts";
import { compareWithTruth } from "./truth.ts";

const simulatedLearners = 4000;
const redrawMilliseconds = 250;

const tell = (update: Update): void => postMessage(update);
const onProgress = (progress: Progress): void => tell({ kind: "progress", progress });

async function run(job: Job): Promise<Update> {
  if (typeof job.source === "string") {
    const problem = tabularProblem(job.source);
    const log = decisionColumns(simulateDecisions(problem, { learners: simulatedLearners }));
    const training = await train({ ...log, file: `Simulated: ${job.source}` }, job);
    return done(training, await compareWithTruth(problem, training));
  }
  onProgress({ stage: "Reading the log", done: 0, total: 1 });
  const log = await readLog(job.source);
  if (!log.targetProbs) return done(await train(log, job));
  onProgress({ stage: "Judging the policy", done: 0, total: 1 });
  const evaluation = await evaluateLog(log);
  return { kind: "done", verdict: evaluation.verdict, report: renderEvaluationReport(evaluation) };
}

function done({ report }: OfflineTraining, truth?: string): Update {
  return { kind: "done", verdict: report.verdict, report: renderOfflineReport(report), truth };
}

async function train(log: DecisionColumns, { backend, steps }: Job): Promise<OfflineTraining> {
  const { name, description } = await useBackend(backend);
  tell({ kind: "device", description: `${name}: ${description}` });
  const points: OfflineReport["training"] = [];
  let drawnAt = -Infinity;
  const training = await trainOffline(log, {
    cql: { steps },
    onProgress,
    onPoint(point) {
      if (point.step <= (points.at(-1)?.step ?? 0)) points.length = 0; // Another run has begun.
      points.push(point);
      if (performance.now() - drawnAt < redrawMilliseconds) return;
      drawCurves(points);
      drawnAt = performance.now();
    },
  });
  drawCurves(training.report.training);
  return training;
}

function drawCurves(points: OfflineReport["training"]): void {
  const curve = (title: string, key: "bellmanError" | "value"): ReturnType<typeof lineChart> => {
    const line = { name: title, points: points.map((point) => ({ x: point.step, y: point[key] })) };
    return lineChart([line], { title, xLabel: "Gradient steps", half: true });
  };
  const curves = html`${curve("Bellman error", "bellmanError")}${curve("Mean value", "value")}`;
  tell({ kind: "curves", curves: curves.markup });
}

self.onmessage = ({ data }: MessageEvent<Job>): void => {
  run(data).then(tell, (error: Error) => tell({ kind: "error", message: error.message }));
};
