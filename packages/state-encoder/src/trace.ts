import { LogError, withDefaults } from "@lp/core";
import { type EventLog, selectEvents } from "@lp/encoding";
import { type EncoderOptions, StateEncoder } from "./encoder.ts";
import { type PredictionQuality, predictionQuality } from "./metrics.ts";
import { listItems } from "./resources.ts";

/** Those of {@link StateEncoder.fit}, but `stateSize` and `resourceSize` default to 64 and 32. */
export interface TraceOptions extends EncoderOptions {
  /** Learners to test on. Without it, every fifth learner of the log is set aside. */
  test?: EventLog;
}

/** How well the test learners' answers were predicted. */
export interface Trace extends PredictionQuality {
  learners: { training: number; test: number };
}

/**
 * Tracing keeps no state for a policy to read. For the next answer alone, half the paper's widths
 * are as accurate, and take a third of the arithmetic.
 */
const defaults: TraceOptions = { stateSize: 64, resourceSize: 32, transitionSteps: 0 };

/** Sets aside the 5th, 10th, … learner, in order of first appearance. */
export function holdOutFifth(log: EventLog): { training: EventLog; test: EventLog } {
  const count = log.learner.values.length;
  if (count < 5) {
    const problem = `every fifth learner is set aside for testing, and the log has only ${count}`;
    throw new LogError(
      { file: log.file },
      problem,
      "Use a larger log, or give a second log to test on",
    );
  }
  return {
    training: selectEvents(log, (learner) => learner % 5 !== 4),
    test: selectEvents(log, (learner) => learner % 5 === 4),
  };
}

/** Trains on some learners, then predicts each answer of the others from their earlier events. */
export async function traceKnowledge(log: EventLog, options: TraceOptions = {}): Promise<Trace> {
  const { training, test } = options.test
    ? { training: log, test: options.test }
    : holdOutFifth(log);
  if (test.summary.answers === 0) {
    const problem = "the test learners have no answers to predict";
    throw new LogError({ file: test.file }, problem, "Fill in correct or score");
  }
  const trained = new Set(training.learner.values);
  const shared = test.learner.values.filter((learner) => trained.has(learner)).length;
  if (shared > 0) {
    options.onNotice?.(
      `${shared} test learner(s) are also in the training log. Each is traced from the test log alone; if its answers were trained on, the scores are too good.`,
    );
  }
  const encoder = await StateEncoder.fit(training, withDefaults(defaults, options));
  try {
    encoder.addItems(listItems(test, options));
    const assessed = (_: number, row: number): boolean => !Number.isNaN(test.outcome[row]);
    const predicted = (await encoder.predict(test)).filter(assessed);
    const learners = { training: trained.size, test: test.learner.values.length };
    return { ...predictionQuality(predicted, test.outcome.filter(assessed)), learners };
  } finally {
    encoder.dispose();
  }
}
