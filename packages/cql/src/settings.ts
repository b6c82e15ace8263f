import { checkNumber, type NumberRule, withDefaults } from "@lp/core";
import type { SupportRule } from "./support.ts";

/** The first seven defaults are those of the offline paper's Table 4. */
export interface CqlSettings extends SupportRule {
  /** @defaultValue 0.95 */
  gamma: number;
  /** α in eq. 4; 0 gives plain double DQN. @defaultValue 0.7 */
  conservatism: number;
  /** τ, the target networks' Polyak step. @defaultValue 0.01 */
  targetUpdate: number;
  /** @defaultValue 5 */
  members: number;
  /** Units in each of the two hidden layers. @defaultValue 128 */
  hidden: number;
  /** A small log uses less: at most an eighth of its steps, or 32. @defaultValue 512 */
  batchSize: number;
  /** In standard deviations of the reward. @defaultValue 0.4 */
  uncertaintyThreshold: number;
  /** At the start; it falls to zero. @defaultValue 0.003 */
  learningRate: number;
  /** The share of probability that always follows the logging policy. @defaultValue 0.03 */
  exploration: number;
  /** @defaultValue 1 */
  seed: number;
}

const defaults: CqlSettings = {
  gamma: 0.95,
  conservatism: 0.7,
  targetUpdate: 0.01,
  members: 5,
  hidden: 128,
  batchSize: 512,
  uncertaintyThreshold: 0.4,
  learningRate: 0.003,
  exploration: 0.03,
  supportRatio: 0.25,
  supportCount: 5,
  seed: 1,
};

const rules: Record<keyof CqlSettings, NumberRule> = {
  gamma: { min: 0, max: 1 },
  conservatism: { min: 0 },
  targetUpdate: { above: 0, max: 1 },
  members: { integer: true, min: 1, max: 32 },
  hidden: { integer: true, min: 1, max: 2048 },
  batchSize: { integer: true, min: 1, max: 65_536 },
  uncertaintyThreshold: { min: 0 },
  learningRate: { above: 0 },
  exploration: { min: 0, max: 1 },
  supportRatio: { min: 0, max: 1 },
  supportCount: { min: 0 },
  seed: { integer: true },
};

/** Fills in the defaults, and refuses a value outside its range. */
export function cqlSettings(options: Partial<CqlSettings> = {}): CqlSettings {
  const given = withDefaults(defaults, options);
  const names = Object.keys(rules) as (keyof CqlSettings)[];
  return withDefaults(
    defaults,
    Object.fromEntries(names.map((name) => [name, checkNumber(name, given[name], rules[name])])),
  );
}
