import type { Trace } from "@lp/state-encoder";
import type { BackendName } from "@lp/tensor";
import { Command } from "commander";
import { readConfig } from "../config.ts";
import { type CourseFlags, loadCourse, withCourseOptions } from "../course-options.ts";
import { type LogFlags, loadEvents, withLogOptions } from "../log-options.ts";
import { startBackend } from "../offline-options.ts";
import { backendOption, configOption, jsonOption, seedOption } from "../options.ts";
import { print, withProgress } from "../terminal.ts";

interface TraceFlags extends LogFlags, CourseFlags {
  test?: string;
  seed?: number;
  backend?: BackendName | "auto";
  config?: string;
  json?: boolean;
}

export function traceCommand(): Command {
  const command = new Command("trace")
    .description("predict each answer of unseen learners from their earlier ones, and score that")
    .argument("<log>", "the event log to train on")
    .option("--test <log>", "the learners to test on (default: every fifth one of the log)");
  for (const option of [seedOption(), backendOption(), configOption(), jsonOption()])
    command.addOption(option);
  return withLogOptions(withCourseOptions(command)).action(
    async (path: string, flags: TraceFlags) => {
      const result = await withProgress(async (job) => {
        const [{ cleanEvents }, { encoderConfig }, { traceKnowledge }] = await Promise.all([
          import("@lp/encoding"),
          import("@lp/pipeline"),
          import("@lp/state-encoder"),
        ]);
        const config = await readConfig(flags.config, encoderConfig);
        await startBackend(flags.backend, job);
        const course = await loadCourse(flags, job);
        const log = cleanEvents(await loadEvents(path, flags, job));
        const test =
          flags.test === undefined
            ? undefined
            : cleanEvents(await loadEvents(flags.test, flags, job));
        return traceKnowledge(log, { ...config, ...course, ...job, test, seed: flags.seed });
      });
      print(result, flags.json, describe);
    },
  );
}

function describe(trace: Trace): string {
  const count = (value: number): string => value.toLocaleString("en-US");
  const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
  const scores = {
    AUC: trace.auc?.toFixed(4) ?? "none, as all the answers are alike",
    Accuracy: percent(trace.accuracy),
    "Log loss": trace.logLoss.toFixed(4),
    "Brier score": trace.brier.toFixed(4),
    "Calibration error": percent(trace.calibrationError),
  };
  const row = (...cells: string[]): string => cells.map((cell) => cell.padStart(11)).join("");
  return [
    `Trained on ${count(trace.learners.training)} learners; tested on ${count(trace.answers)} answers of ${count(trace.learners.test)}.`,
    ...Object.entries(scores).map(([name, score]) => `  ${name.padEnd(19)}${score}`),
    "",
    row("Predicted", "Observed", "Answers"),
    ...trace.calibration.map((bin) =>
      row(percent(bin.predicted), percent(bin.observed), count(bin.answers)),
    ),
  ].join("\n");
}
