import { OptionError, withDefaults } from "@lp/core";
import { cqlSettings } from "@lp/cql";
import { type SplitOptions, splitShares } from "@lp/encoding";
import { checkEvaluateOptions } from "@lp/ope";
import { z } from "zod";

// Ranges belong to the packages that use the values; this fixes the keys and types.
const number = z.number().optional();

const cql = z.strictObject({
  /** The discount in training alone. The verdict always uses the outer one. */
  gamma: number,
  conservatism: number,
  targetUpdate: number,
  members: number,
  hidden: number,
  batchSize: number,
  uncertaintyThreshold: number,
  learningRate: number,
  weightDecay: number,
  exploration: number,
  supportRatio: number,
  supportCount: number,
  steps: number,
  timeless: z.boolean().optional(),
});

/** The settings of the offline workflow, as `--config` reads them. Every key is optional. */
export const offlineConfig = z.strictObject({
  seed: number,
  gamma: number,
  /** Steps of each episode that the verdict covers. */
  horizon: number,
  confidence: number,
  resamples: number,
  /** The strength Γ of hidden confounding that the interval and the verdict allow for. */
  confounding: number,
  /** Whether to bound the effect of hidden confounding, or the strengths at which to. */
  sensitivity: z.union([z.boolean(), z.array(z.number())]).optional(),
  /** A decision log's actions in order, including any that it never shows. */
  actions: z.array(z.coerce.string()).optional(),
  split: z.strictObject({ validation: number, test: number }).optional(),
  sessionGapMinutes: z.number().positive().optional(),
  /** The platform's own words for kinds of event. */
  eventTypes: z
    .record(z.string(), z.enum(["attempt", "hinted_item", "worked_example", "instruction"]))
    .optional(),
  reward: z.strictObject({ weights: z.record(z.string(), z.number()).optional() }).optional(),
  cql: cql.optional(),
  /** The amounts to try, from 0 (the logging policy) to 1 (greedy). */
  boldness: z.array(z.number().min(0).max(1)).min(1).optional(),
  /** The regressor behind fitted Q evaluation. */
  valueModel: z.enum(["linear", "neural"]).optional(),
  /** Also train and evaluate the baselines and ablations. */
  compare: z.boolean().optional(),
  /** The actions that the heuristic baseline takes, where they are the platform's own. */
  heuristic: z
    .strictObject({ afterError: z.string(), afterSuccess: z.string(), afterStreak: z.string() })
    .optional(),
});

/** What {@link offlineConfig} accepts. */
export type OfflineConfig = z.infer<typeof offlineConfig>;

const defaults = {
  confidence: 0.95,
  resamples: 1000,
  sensitivity: true,
  valueModel: "linear",
  boldness: [0.1, 0.2, 0.35, 0.5, 0.65, 0.78, 0.9, 1],
} satisfies OfflineConfig;

type Filled<Key extends keyof OfflineConfig> = OfflineConfig & Required<Pick<OfflineConfig, Key>>;

/** Settings with every default filled in that does not depend on the log. */
type CheckedConfig = Filled<keyof typeof defaults | "seed" | "gamma"> & {
  split: Required<SplitOptions>;
};

/** Settings that leave nothing about the verdict to a default. */
export type OfflineSettings = CheckedConfig & Filled<"horizon" | "confounding">;

/** Refuses an unknown key or a bad value, before any slow work, and fills in defaults. */
export function checkOfflineConfig(given: unknown): CheckedConfig {
  const { data: config, error } = offlineConfig.safeParse(given);
  if (error) throw new OptionError(`The settings cannot be used:\n${z.prettifyError(error)}`);
  cqlSettings(config.cql);
  checkEvaluateOptions(config);
  const { seed, gamma } = cqlSettings({ seed: config.seed, gamma: config.gamma });
  const split = splitShares(config.split);
  return { ...withDefaults(defaults, config as Partial<typeof defaults>), seed, gamma, split };
}
