import { checkNumber, type NumberRule, withDefaults } from "@lp/core";

/** A constant, or a straight line from the start of training to its end. */
export type Schedule = number | readonly [start: number, end: number];

/** How a batch of experience changes the policy. The defaults are Stable-Baselines3's. */
export interface UpdateSettings {
  /** @defaultValue 0.99 */
  gamma: number;
  /** GAE's λ. @defaultValue 0.95 */
  lambda: number;
  /** H. If given, advantages follow eq. 20 and `lambda` is not used. */
  advantageSteps?: number;
  /** ε of eq. 21; `Infinity` turns clipping off. @defaultValue 0.2 */
  clip: number;
  /** Passes over each batch. @defaultValue 10 */
  epochs: number;
  /** @defaultValue 64 */
  batchSize: number;
  /** @defaultValue 0.0003 */
  learningRate: Schedule;
  /** The bonus for exploring; `[0.05, 0]` explores early and settles late. @defaultValue 0 */
  entropyWeight: Schedule;
  /** @defaultValue 0.5 */
  valueWeight: number;
  /** @defaultValue 0.5 */
  maxGradientNorm: number;
}

const defaults: UpdateSettings = {
  gamma: 0.99,
  lambda: 0.95,
  clip: 0.2,
  epochs: 10,
  batchSize: 64,
  learningRate: 3e-4,
  entropyWeight: 0,
  valueWeight: 0.5,
  maxGradientNorm: 0.5,
};

export const positiveInteger: NumberRule = { integer: true, min: 1 };

export function updateSettings(options: Partial<UpdateSettings>): UpdateSettings {
  const settings = withDefaults(defaults, options);
  checkNumber("gamma", settings.gamma, { min: 0, max: 1 });
  checkNumber("lambda", settings.lambda, { min: 0, max: 1 });
  checkNumber("advantageSteps", settings.advantageSteps ?? 1, positiveInteger);
  if (settings.clip !== Infinity) checkNumber("clip", settings.clip, { above: 0 });
  checkNumber("epochs", settings.epochs, positiveInteger);
  checkNumber("batchSize", settings.batchSize, positiveInteger);
  checkNumber("valueWeight", settings.valueWeight, { min: 0 });
  for (const name of ["learningRate", "entropyWeight"] as const) {
    for (const value of [settings[name]].flat()) checkNumber(name, value, { min: 0 });
  }
  return settings;
}

/** A schedule's value when `progress`, from 0 to 1, of training has passed. */
export function scheduled(schedule: Schedule, progress: number): number {
  return typeof schedule === "number"
    ? schedule
    : schedule[0] + progress * (schedule[1] - schedule[0]);
}
