import { checkNumber, type LearningEvent } from "@lp/core";
import { type SignalScale, scaleSignal, signalNames } from "./signals.ts";

/** The columns of an observation: eq. 1, its missing markers, then the rest of Table 1. */
export const observationNames = [
  ...signalNames,
  ...signalNames.map((name) => `${name}Missing` as const),
  "accuracy",
  "wrongAnswers",
  "relearning",
  "bounce",
] as const;

/** What an observation needs to know of the item. */
export interface ObservedItem {
  /** From 0 to 1. */
  difficulty?: number;
  /** Its scaled signal means, from `itemSignalMeans`. Without them, the whole log's stand in. */
  means?: readonly number[];
  /** How often this learner has met it before. */
  repeats?: number;
}

/** A learner's latest observations. Plain data, which `structuredClone` copies. */
export interface ObservationWindow {
  length: number;
  /** Events seen so far. Event `n` is row `n % length`. */
  count: number;
  /** `[length, observationNames.length]` */
  rows: Float32Array;
}

const signals = signalNames.length;
const width = observationNames.length;
const [timeOnTask, completed, outcome] = (["timeOnTask", "completed", "outcome"] as const).map(
  (name) => signalNames.indexOf(name),
);

/** An empty window. The paper's holds 12 events. */
export function observationWindow(length = 12): ObservationWindow {
  checkNumber("window", length, { min: 1, integer: true });
  return { length, count: 0, rows: new Float32Array(length * width) };
}

/**
 * Adds an event to `window` and returns its observation (eqs. 1 and 2), as a view that later events
 * overwrite. A missing signal is marked, and filled with the average of the item's mean and the
 * learner's mean over the window, which holds the past only.
 */
export function addObservation(
  window: ObservationWindow,
  scale: SignalScale,
  event: LearningEvent,
  item: ObservedItem = {},
): Float32Array {
  const { means = scale.mean, repeats = 0 } = item;
  const raw = [
    event.clicks,
    event.timeOnTask,
    event.completed,
    event.outcome,
    item.difficulty,
    event.rating,
  ];
  const values = raw.map((value, signal) => scaleSignal(scale, signal, value));
  const start = (window.count % window.length) * width;
  const row = window.rows.subarray(start, start + width);
  for (let signal = 0; signal < signals; signal++) {
    const weight = scale.confidence[signal];
    const missing = Number.isNaN(values[signal]);
    const usual = weight * means[signal];
    row[signal] = missing
      ? (usual + observedMean(window, signal, usual)) / 2
      : weight * values[signal];
    row[signals + signal] = missing ? 1 : 0;
  }
  window.count++;

  const full = scale.confidence[outcome];
  let wrong = 0;
  for (let at = 0, end = filled(window) * width; at < end; at += width) {
    if (window.rows[at + signals + outcome] === 0 && window.rows[at + outcome] < full / 2) wrong++;
  }
  const leftEarly = values[completed] < 0.5 || values[timeOnTask] < means[timeOnTask] / 2;
  row[2 * signals] = observedMean(window, outcome, full * scale.mean[outcome]);
  row[2 * signals + 1] = wrong / window.length;
  row[2 * signals + 2] = repeats / (repeats + 1);
  row[2 * signals + 3] = leftEarly ? 1 : 0;
  return row;
}

/**
 * Eq. 3: the window as `[length, observationNames.length]`, oldest first, after rows of zeros where
 * the history is short. `mask` is 0 for those rows, so that they can be told from real zeros.
 */
export function paddedWindow(window: ObservationWindow): { rows: Float32Array; mask: Uint8Array } {
  // The oldest row follows the newest, and a row that was never written is zeros.
  const split = (window.count % window.length) * width;
  const rows = new Float32Array(window.rows.length);
  rows.set(window.rows.subarray(split));
  rows.set(window.rows.subarray(0, split), rows.length - split);
  return { rows, mask: new Uint8Array(window.length).fill(1, window.length - filled(window)) };
}

function filled({ count, length }: ObservationWindow): number {
  return Math.min(count, length);
}

function observedMean(window: ObservationWindow, signal: number, otherwise: number): number {
  let sum = 0;
  let count = 0;
  for (let at = signal, end = filled(window) * width; at < end; at += width) {
    if (window.rows[at + signals] === 1) continue;
    sum += window.rows[at];
    count++;
  }
  return count > 0 ? sum / count : otherwise;
}
