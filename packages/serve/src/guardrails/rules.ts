import { type Moments, pool } from "./window.ts";

/** The rows of Table 10 in Hery and Wawolangi, doi:10.47738/ijaim.v6i2.121. */
export const guardrailNames = ["evidence", "uncertainty", "drift", "tail", "experience"] as const;
/** One of the five guardrails. */
export type GuardrailName = (typeof guardrailNames)[number];

/** One guardrail, after a window. */
export interface Gauge {
  /** Null where the policy gives no such signal. */
  value: number | null;
  /** Null while the ordinary level is still being learned. */
  trigger: number | null;
  active: boolean;
  /** Windows in a row that argue for a change of `active`. */
  streak: number;
  /** The time at which the trouble began, while it lasts. */
  since?: number;
  /** The signal's ordinary level, and how many windows that rests on. */
  ordinary: { level: number; windows: number };
}

/** The guardrails' whole state. Plain JSON, with no learner in it. */
export interface Reading {
  /** Windows so far. */
  number: number;
  gauges: Record<GuardrailName, Gauge>;
  /** What each feature is ordinarily like. */
  reference: (Moments & { feature: string; windows: number })[];
}

/** One window's decisions. */
export interface WindowSummary {
  /** The earliest time among them. */
  start?: number;
  signals: Map<string, Pick<Moments, "mean" | "error">>;
  features: Map<string, Moments>;
}

export interface Timing {
  /** Windows from which an ordinary level is learned. @defaultValue 4 */
  calibration: number;
  /** Windows in a row that it takes to fire, and to recover. @defaultValue 2 */
  patience: number;
}

/**
 * The paper's triggers, which move out of the way of a policy that is ordinarily near or beyond
 * them: with twelve actions, even a healthy platform's support is far below 0.35.
 */
const triggers: Record<GuardrailName, (ordinary: number) => number> = {
  evidence: (ordinary) => Math.min(0.35, 0.7 * ordinary),
  uncertainty: (ordinary) => Math.max(0.18, ordinary + 0.12),
  drift: () => 0.35,
  tail: (ordinary) => Math.max(12, 2 * ordinary),
  experience: (ordinary) => Math.max(0.08, ordinary + 0.06),
};

/** Standard errors by which a signal must be beyond its trigger. */
export const margin = 2;
/** To recover, it must come this much of the way back from the trigger to the ordinary level. */
const hysteresis = 0.25;

export function firstReading(
  known: Partial<Record<GuardrailName, number>>,
  { calibration }: Timing,
): Reading {
  const gauges = guardrailNames.map((name): [GuardrailName, Gauge] => {
    const level = name === "drift" ? 0 : known[name];
    const ordinary = { level: level ?? 0, windows: level === undefined ? 0 : calibration };
    return [name, { value: null, trigger: null, active: false, streak: 0, ordinary }];
  });
  return { number: 0, gauges: Object.fromEntries(gauges) as Reading["gauges"], reference: [] };
}

/** The state after one more window. */
export function nextReading(last: Reading, window: WindowSummary, timing: Timing): Reading {
  const reference = new Map(last.reference.map((entry) => [entry.feature, entry]));
  const shifts: number[] = [];
  for (const [feature, now] of window.features) {
    const usual = reference.get(feature);
    if (usual && usual.windows >= timing.calibration) shifts.push(shiftOf(usual, now));
    else
      reference.set(feature, { ...pool(usual, now), feature, windows: (usual?.windows ?? 0) + 1 });
  }
  const signals = new Map(window.signals);
  if (shifts.length > 0) signals.set("drift", { mean: Math.max(...shifts), error: 0 });
  const gauges = { ...last.gauges };
  for (const name of guardrailNames) {
    gauges[name] = nextGauge(name, gauges[name], signals.get(name), { ...timing, ...window });
  }
  return { number: last.number + 1, gauges, reference: [...reference.values()] };
}

/** A feature's drift score: the shift of its mean beyond chance, in pooled standard deviations. */
function shiftOf(usual: Moments, now: Moments): number {
  const shift = Math.abs(now.mean - usual.mean) - margin * Math.hypot(usual.error, now.error);
  const rounding = 1e-6 * Math.max(Math.abs(usual.mean), Math.abs(now.mean));
  if (shift <= rounding) return 0;
  return Math.min(10, shift / Math.sqrt((usual.variance + now.variance) / 2));
}

function nextGauge(
  name: GuardrailName,
  last: Gauge,
  signal: Pick<Moments, "mean" | "error"> | undefined,
  { calibration, patience, start }: Timing & Pick<WindowSummary, "start">,
): Gauge {
  if (!signal) return { ...last, value: null };
  const { mean: value, error } = signal;
  const { level, windows } = last.ordinary;
  if (windows < calibration) {
    const ordinary = { level: (level * windows + value) / (windows + 1), windows: windows + 1 };
    return { ...last, value, ordinary };
  }
  const trigger = triggers[name](level);
  const excess = name === "evidence" ? trigger - value : value - trigger;
  const argues = last.active
    ? excess <= -hysteresis * Math.abs(trigger - level)
    : excess > margin * error;
  const streak = argues ? last.streak + 1 : 0;
  const active = streak >= patience ? !last.active : last.active;
  const troubled = active || (!last.active && argues);
  const since = troubled ? (last.since ?? start) : undefined;
  return { ...last, value, trigger, active, streak: streak % patience, since };
}
