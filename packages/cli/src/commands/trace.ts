import { type JobOptions, percent } from "@lp/core";
import type { Trace } from "@lp/state-encoder";
import { Command } from "commander";
import { type CourseFlags, loadCourse, withCourseOptions } from "../course-options.ts";
import { type LogFlags, loadEvents, withLogOptions } from "../log-options.ts";
import { loadConfig, type ModelFlags, startBackend, withModelOptions } from "../options.ts";
import { figure, print, withProgress } from "../terminal.ts";

interface Flags extends LogFlags, CourseFlags, ModelFlags {
  test?: string;
}

export function traceCommand(): Command {
  const command = new Command("trace")
    .description("predict each answer of unseen learners from their earlier ones, and score that")
    .argument("<log>", "the event log to train on")
    .option("--test <log>", "the learners to test on (default: every fifth one of the log)");
  return withLogOptions(withModelOptions(withCourseOptions(command))).action(
    async (path: string, flags: Flags) => {
      print(await withProgress((job) => trace(path, flags, job)), flags.json, describe);
    },
  );
}

async function trace(path: string, flags: Flags, job: JobOptions): Promise<Trace> {
  const { encoderConfig, pathsConfig } = await import("@lp/pipeline");
  const { cleanEvents } = await import("@lp/encoding");
  const { traceKnowledge } = await import("@lp/state-encoder");
  const schema = encoderConfig.extend({ seed: pathsConfig.shape.seed });
  const config = await loadConfig(flags.config, schema);
  await startBackend(flags.backend, job);
  const course = await loadCourse(flags, job, path);
  const log = cleanEvents(await loadEvents(path, flags, job));
  const test =
    flags.test === undefined ? undefined : cleanEvents(await loadEvents(flags.test, flags, job));
  return traceKnowledge(log, {
    ...config,
    ...course,
    ...job,
    test,
    seed: flags.seed ?? config.seed,
  });
}

function describe(trace: Trace): string {
  const scores = {
    AUC: trace.auc?.toFixed(4) ?? "none, as all the answers are alike",
    Accuracy: percent(trace.accuracy, 1),
    "Log loss": trace.logLoss.toFixed(4),
    "Brier score": trace.brier.toFixed(4),
    "Calibration error": percent(trace.calibrationError, 1),
  };
  const row = (...cells: string[]): string => cells.map((cell) => cell.padStart(11)).join("");
  return [
    `Trained on ${figure(trace.learners.training)} learners; tested on ${figure(trace.answers)} answers of ${figure(trace.learners.test)}.`,
    ...Object.entries(scores).map(([name, score]) => `  ${name.padEnd(19)}${score}`),
    "",
    row("Predicted", "Observed", "Answers"),
    ...trace.calibration.map((bin) =>
      row(percent(bin.predicted, 1), percent(bin.observed, 1), figure(bin.answers)),
    ),
  ].join("\n");
}
