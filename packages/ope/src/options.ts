import { checkNumber, OptionError, withDefaults } from "@lp/core";

/** Which return is estimated. */
export interface ReturnOptions {
  /** The discount for each step. @defaultValue 0.95 */
  gamma?: number;
  /** How many steps of each episode count. @defaultValue whole episodes */
  horizon?: number;
}

/** How uncertainty is measured and judged. */
export interface InferenceOptions {
  /** Of two-sided intervals. @defaultValue 0.95 */
  confidence?: number;
  /** Bootstrap resamples; with 0, intervals come from the jackknife alone. @defaultValue 1000 */
  resamples?: number;
  /** @defaultValue 1 */
  seed?: number;
  /** The smallest gain worth having, in deviations of the logged return. @defaultValue 0.02 */
  worthwhile?: number;
  /** Say so if the propensities came from a model. @defaultValue "logged" */
  propensities?: "logged" | "estimated";
}

export type Settings = Required<ReturnOptions & InferenceOptions>;

const defaults: Settings = {
  gamma: 0.95,
  horizon: Number.MAX_SAFE_INTEGER,
  confidence: 0.95,
  resamples: 1000,
  seed: 1,
  worthwhile: 0.02,
  propensities: "logged",
};

/** Fills in defaults and checks every value. */
export function settingsOf(options: ReturnOptions & InferenceOptions): Settings {
  const given = withDefaults(defaults, options);
  return {
    gamma: checkNumber("gamma", given.gamma, { min: 0, max: 1 }),
    horizon:
      given.horizon === Infinity
        ? defaults.horizon
        : checkNumber("horizon", given.horizon, { min: 1, integer: true }),
    confidence: checkNumber("confidence", given.confidence, { above: 0, below: 1 }),
    resamples: checkNumber("resamples", given.resamples, { min: 0, max: 1e5, integer: true }),
    seed: checkNumber("seed", given.seed, { integer: true }),
    worthwhile: checkNumber("worthwhile", given.worthwhile, { min: 0 }),
    propensities: checkChoice("propensities", given.propensities, ["logged", "estimated"]),
  };
}

/**
 * Refuses an option that is neither a setting nor among `others`. Passed over, a misspelled
 * `propensities` or `confounding` would make the verdict bolder than was asked for.
 */
export function checkOptionNames(options: object, others: readonly string[] = []): void {
  const known = [...Object.keys(defaults), ...others];
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw new OptionError(
    `There is no option ${JSON.stringify(unknown)}. Choose from ${known.join(", ")}.`,
  );
}

/** Returns `value` if it is one of `choices`, and otherwise names the option. */
export function checkChoice<T extends string>(name: string, value: T, choices: readonly T[]): T {
  if (choices.includes(value)) return value;
  throw new OptionError(
    `${name} must be one of ${choices.join(", ")}; got ${JSON.stringify(value)}.`,
  );
}
