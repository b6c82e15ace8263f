import { checkNumber, withDefaults } from "@lp/core";
import type { EventLog } from "../clean.ts";

/** The fields of an observation, in the order of eq. 1 of Xu & Yin. */
export const signalNames = [
  "clicks",
  "timeOnTask",
  "completed",
  "outcome",
  "difficulty",
  "rating",
] as const;

/** One of {@link signalNames}. */
export type SignalName = (typeof signalNames)[number];

/** How to bring each signal to 0–1, as fitted on a training log. Arrays follow `signalNames`. */
export interface SignalScale {
  min: number[];
  max: number[];
  /** The scaled mean; 0 for a signal that the log lacks. */
  mean: number[];
  /** The weights ω of eq. 2. */
  confidence: number[];
}

/** Scores and completion say most about knowledge, and ratings least. */
const defaultConfidence: Record<SignalName, number> = {
  clicks: 0.6,
  timeOnTask: 0.8,
  completed: 1,
  outcome: 1,
  difficulty: 1,
  rating: 0.5,
};

/** An item's mean counts this many imagined events at the mean of the whole log. */
const priorEvents = 3;

/** Finds each signal's range and mean. Completion, outcome and difficulty are 0–1 already. */
export function fitSignalScale(
  log: EventLog,
  confidence?: Partial<Record<SignalName, number>>,
): SignalScale {
  const weights = withDefaults(defaultConfidence, confidence);
  const scale: SignalScale = { min: [], max: [], mean: [], confidence: [] };
  for (const [signal, name] of signalNames.entries()) {
    const bounded = name === "completed" || name === "outcome" || name === "difficulty";
    let [min, max, sum, count] = [Infinity, -Infinity, 0, 0];
    for (const raw of columnOf(log, name)) {
      if (!Number.isFinite(raw)) continue;
      const value = compress(signal, raw);
      min = Math.min(min, value);
      max = Math.max(max, value);
      sum += value;
      count++;
    }
    scale.min.push(bounded || count === 0 ? 0 : min);
    scale.max.push(bounded ? 1 : count === 0 ? 0 : max);
    scale.mean.push(count > 0 ? normalize(scale, signal, sum / count) : 0);
    scale.confidence.push(checkNumber(`confidence.${name}`, weights[name], { min: 0, max: 1 }));
  }
  return scale;
}

/**
 * Eq. 2 before its weight: (x − min) / (max − min + ε), or `NaN` for a missing value. Unlike the
 * paper it clips new values to the range, and takes log(1 + x) of clicks and seconds first, so that
 * one tab left open overnight does not flatten every other time to 0.
 */
export function scaleSignal(scale: SignalScale, signal: number, value: number | undefined): number {
  if (value === undefined || !Number.isFinite(value)) return Number.NaN;
  return normalize(scale, signal, compress(signal, value));
}

/** Each item's scaled signal means, by its code in `log`; a rare item's lean to the log's. */
export function itemSignalMeans(log: EventLog, scale: SignalScale): number[][] {
  const means = log.item.values.map(() => [...scale.mean]);
  for (const [signal, name] of signalNames.entries()) {
    const counts = new Float64Array(means.length).fill(priorEvents);
    columnOf(log, name).forEach((raw, row) => {
      const item = log.item.codes[row];
      const value = scaleSignal(scale, signal, raw);
      if (item < 0 || Number.isNaN(value)) return;
      means[item][signal] += (value - means[item][signal]) / ++counts[item];
    });
  }
  return means;
}

function columnOf(log: EventLog, name: SignalName): Float32Array {
  return (name === "difficulty" ? undefined : log[name]) ?? new Float32Array();
}

function compress(signal: number, value: number): number {
  const heavyTailed = signalNames[signal] === "clicks" || signalNames[signal] === "timeOnTask";
  return heavyTailed ? Math.log1p(Math.max(0, value)) : value;
}

function normalize({ min, max }: SignalScale, signal: number, value: number): number {
  // A signal that never varied in training says nothing, whatever value comes later.
  if (max[signal] === min[signal]) return 0;
  return Math.min(1, Math.max(0, (value - min[signal]) / (max[signal] - min[signal])));
}
