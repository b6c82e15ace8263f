import { OptionError } from "@lp/core";
import { z } from "zod";

// Ranges and defaults belong to the packages that use the values; this fixes the keys and types.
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
  sessionGapMinutes: number,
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

export type OfflineConfig = z.infer<typeof offlineConfig>;

/** Refuses an unknown key or a value of the wrong type. */
export function parseConfig(config: unknown): OfflineConfig {
  const result = offlineConfig.safeParse(config);
  if (result.success) return result.data;
  throw new OptionError(`The settings cannot be used:\n${z.prettifyError(result.error)}`);
}
