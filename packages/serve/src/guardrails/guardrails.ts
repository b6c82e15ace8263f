import { checkNumber, dot, Random, withDefaults } from "@lp/core";
import { type Intent, largestWeight, restrain } from "./responses.ts";
import {
  firstReading,
  type GuardrailName,
  guardrailNames,
  margin,
  nextReading,
  type Reading,
  type Timing,
} from "./rules.ts";
import { Tally } from "./window.ts";

/** How large the windows are, and what is known of the policy beforehand. */
export interface GuardrailOptions extends Partial<Timing> {
  /** A window closes once it has this many decisions… @defaultValue 500 */
  decisions?: number;
  /** …from this many learners. @defaultValue 20 */
  learners?: number;
  /** Signals whose ordinary level is known, as from training. The others' is learned at first. */
  ordinary?: Partial<Record<Exclude<GuardrailName, "drift">, number>>;
}

/** One decision, for the guardrails to watch. */
export interface Watched extends Intent {
  learner: string;
  /** Milliseconds since 1970. */
  time?: number;
  /** An option that was drawn from `probabilities` as they stand. By default, one is drawn here. */
  drawn?: number;
  /** Numbers that describe the learner's state, and should not change with time alone. */
  features?: Readonly<Record<string, number | undefined>>;
}

/** An option that is less likely than this has no say in the largest weight. */
const negligible = 0.01;
const heaviest = 1e6;

/**
 * Watches a policy's decisions in windows, and restrains it while a signal is beyond its trigger.
 * Signals come from what the policy would do unrestrained, so a response cannot hide its own cause.
 *
 * Hery and Wawolangi, doi:10.47738/ijaim.v6i2.121, section 4.5 and Table 10.
 */
export class Guardrails {
  /** The state after the last window. Save it, and set it again after a restart. */
  reading: Reading;
  private readonly settings: Required<GuardrailOptions>;
  private readonly random = Random.fromSeed(0, "guardrails");
  private window = emptyWindow();

  constructor(options: GuardrailOptions = {}) {
    const defaults = { decisions: 500, learners: 20, calibration: 4, patience: 2, ordinary: {} };
    this.settings = withDefaults<Required<GuardrailOptions>>(defaults, options);
    for (const name of ["decisions", "learners", "calibration", "patience"] as const) {
      checkNumber(name, this.settings[name], { integer: true, min: name === "learners" ? 2 : 1 });
    }
    this.reading = firstReading(this.settings.ordinary, this.settings);
  }

  /** The guardrails that are in force. */
  get active(): GuardrailName[] {
    return activeIn(this.reading);
  }

  /** The probabilities to draw from, and to log, under the guardrails now in force. */
  restrain(intent: Intent): number[] {
    return restrain(intent, this.active);
  }

  /** Counts a decision. If that closes a window, it returns the new reading. */
  watch(decision: Watched): Reading | undefined {
    const { learner, time = Infinity, behavior, pruned, jump, features = {} } = decision;
    const { window, settings } = this;
    const probabilities = Array.from(decision.probabilities);
    if (behavior) {
      window.signals.add("evidence", learner, dot(probabilities, behavior));
      const weight = Math.min(heaviest, largestWeight(probabilities, behavior, negligible));
      window.weights.set(learner, Math.max(window.weights.get(learner) ?? 0, weight));
    }
    if (pruned !== undefined) window.signals.add("uncertainty", learner, Number(pruned));
    // One option is drawn, since listing the items of them all can take longer than the decision.
    const option = decision.drawn ?? this.random.categorical(probabilities);
    if (jump && option >= 0) window.signals.add("experience", learner, jump(option));
    for (const name in features) window.features.add(name, learner, features[name]);
    window.start = Math.min(window.start, time);
    window.learners.add(learner);
    if (++window.decisions < settings.decisions || window.learners.size < settings.learners) {
      return undefined;
    }
    return this.closeWindow();
  }

  private closeWindow(): Reading {
    const { window, settings } = this;
    this.window = emptyWindow();
    const fewest = Math.max(2, settings.learners / 2);
    const signals = new Map<string, { mean: number; error: number }>(
      window.signals.moments(fewest),
    );
    // A maximum has no standard error. Its margin is the fall to the third learner's, so that one or
    // two learners in rare states set nothing off.
    const [largest, second = largest, third = second] = [...window.weights.values()].sort(
      (a, b) => b - a,
    );
    if (largest > 0) signals.set("tail", { mean: largest, error: (largest - third) / margin });
    const start = window.start < Infinity ? window.start : undefined;
    const summary = { start, signals, features: window.features.moments(fewest) };
    this.reading = nextReading(this.reading, summary, settings);
    return this.reading;
  }
}

export function activeIn(reading: Reading | undefined): GuardrailName[] {
  return guardrailNames.filter((name) => reading?.gauges[name].active);
}

interface OpenWindow {
  decisions: number;
  learners: Set<string>;
  start: number;
  /** Each learner's largest. */
  weights: Map<string, number>;
  signals: Tally;
  features: Tally;
}

function emptyWindow(): OpenWindow {
  const [signals, features] = [new Tally(), new Tally()];
  return {
    decisions: 0,
    learners: new Set(),
    start: Infinity,
    weights: new Map(),
    signals,
    features,
  };
}
