import { checkNumber, LogError, Random, withDefaults } from "@lp/core";
import type { ActorCritic } from "./actor-critic.ts";
import type { Diagnostics } from "./diagnostics.ts";
import { type Demonstration, packSteps } from "./logged.ts";
import type { Observation } from "./observations.ts";
import { type UpdateSettings, updateSettings } from "./settings.ts";
import { Updater } from "./update.ts";

/** A decision that was served, and what came of it. */
export interface Feedback extends Demonstration {
  /** The probability with which the action was served. */
  propensity: number;
  reward: number;
}

/** One learner's consecutive decisions. */
export interface Trajectory {
  steps: readonly Feedback[];
  /** What followed the last step, if the episode has not really ended. */
  next?: Observation;
}

/** Here `epochs` defaults to 4, and `learningRate`, which is η_p, to 0.0001. */
export interface OnlineOptions extends Partial<UpdateSettings> {
  /** The policy to stay near. @defaultValue the one being updated, as it is now */
  deployed?: ActorCritic;
  /** η_c / η_p: the weight of Ω against the clipped objective. @defaultValue 0.5 */
  stabilityWeight?: number;
  /** The update stops short of this mean KL from `deployed`. @defaultValue 0.02 */
  maxKl?: number;
  /** @defaultValue 0 */
  seed?: number;
}

/**
 * Updates `policy` in place from a batch of feedback: θ ← θ + η_p ∇L − η_c ∇Ω, in Adam's steps.
 * The paper leaves Ω undefined; here it is KL(deployed ‖ policy) over the batch's states.
 *
 * Xu & Yin, doi:10.65102/is20261005, eq. 23.
 */
export async function updateOnline(
  policy: ActorCritic,
  trajectories: readonly Trajectory[],
  options: OnlineOptions = {},
): Promise<Diagnostics> {
  const { deployed, stabilityWeight = 0.5, maxKl = 0.02, seed = 0 } = options;
  const gentle: Partial<UpdateSettings> = { epochs: 4, learningRate: 1e-4 };
  const settings = updateSettings(withDefaults(gentle, options));
  checkNumber("stabilityWeight", stabilityWeight, { min: 0 });
  checkNumber("maxKl", maxKl, { above: 0 });
  const random = Random.fromSeed(seed, "online update");

  const steps = trajectories.flatMap((trajectory) => trajectory.steps);
  const { table, actions } = packSteps(policy.scorer, steps);
  steps.forEach(checkFeedback);
  const ends = new Uint8Array(steps.length);
  const nextRows = Int32Array.from(steps, (_, row) => row + 1);
  let last = -1;
  for (const { steps: own, next } of trajectories) {
    if (own.length === 0) continue;
    last += own.length;
    ends[last] = 1;
    nextRows[last] = next ? table.write(next) : -1;
  }
  const { values } = await policy.assessRows(table);
  const { probabilities: reference } = await (deployed ?? policy).assessRows(
    table,
    0,
    steps.length,
  );

  const experience = {
    table,
    actions,
    reference,
    propensities: Float64Array.from(steps, (step) => step.propensity),
    rewards: steps.map((step) => step.reward),
    values,
    nextValues: Float64Array.from(nextRows, (row) => (row < 0 ? 0 : values[row])),
    ends,
  };
  const before = await policy.export();
  const updater = new Updater(policy, settings, { klWeight: stabilityWeight, maxKl });
  try {
    return await updater.update(experience, 0, random);
  } catch (error) {
    policy.import(before);
    throw error;
  } finally {
    updater.descent.dispose();
  }
}

function checkFeedback({ propensity, reward }: Feedback, index: number): void {
  const row = index + 1;
  if (!(propensity > 0 && propensity <= 1)) {
    const problem = `expected a number in (0, 1], got ${propensity}`;
    throw new LogError(
      { row, column: "propensity" },
      problem,
      "Log the probability of the action served",
    );
  }
  if (!Number.isFinite(reward)) {
    const remedy = "Leave out decisions that have no outcome yet";
    throw new LogError({ row, column: "reward" }, `expected a number, got ${reward}`, remedy);
  }
}
