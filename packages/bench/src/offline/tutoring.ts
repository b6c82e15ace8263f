import { type OfflineModel, OfflinePolicy } from "@lp/pipeline";
import type { Platform } from "@lp/simulator";
import { measureTruth, type Truth } from "example-offline-policy/truth";

/** A model's true worth, by rollouts of `learners` whom no log here shows. */
export function truthOf(
  platform: Platform,
  model: OfflineModel,
  learners: number,
  sessions?: number,
): Promise<Truth> {
  const policy = new OfflinePolicy(model);
  return measureTruth(platform, model, policy, { firstLearner: 1e7, learners, sessions }).finally(
    () => policy.dispose(),
  );
}
