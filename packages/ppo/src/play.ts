import { checkNumber, createPause, Random } from "@lp/core";
import type { ActorCritic } from "./actor-critic.ts";
import type { Environments } from "./environments.ts";
import { Episodes } from "./episodes.ts";
import { offersAction } from "./observations.ts";
import { positiveInteger } from "./settings.ts";

/** Options of {@link play}. */
export interface PlayOptions {
  episodes: number;
  /** Policies that are played with one seed meet the same episodes. @defaultValue 0 */
  seed?: number;
  /** Take the most probable action instead of sampling. @defaultValue false */
  greedy?: boolean;
  /** An episode is cut off here. @defaultValue 10,000 */
  maxSteps?: number;
}

/** The undiscounted returns of whole episodes, none of which training would have drawn. */
export async function play(
  policy: ActorCritic,
  environments: Environments,
  { episodes: count, seed = 0, greedy = false, maxSteps = 10_000 }: PlayOptions,
): Promise<Float64Array> {
  const returns = new Float64Array(checkNumber("episodes", count, positiveInteger));
  checkNumber("maxSteps", maxSteps, positiveInteger);
  const seeds = Random.fromSeed(seed, "episodes to play");
  const random = Random.fromSeed(seed, "actions to play");
  const episodes = new Episodes(environments, policy.scorer, random);
  const { observations, running } = episodes;
  const pause = createPause();
  // Whole waves, since stopping at the first episodes to end would favour short ones.
  for (let first = 0; first < count; first += episodes.slots.length) {
    const wave = episodes.slots.slice(0, count - first);
    await episodes.reset(
      wave,
      wave.map(() => 2 ** 31 + seeds.integer(2 ** 31)),
    );
    let slots = wave.filter((slot) => offersAction(policy.scorer, observations[slot]));
    for (let step = 0; step < maxSteps && slots.length > 0; step++) {
      await pause();
      const seen = slots.map((slot) => observations[slot]);
      const decisions = await policy.decide(seen, greedy ? undefined : random);
      const ended = await episodes.advance(
        slots,
        decisions.map(({ action }) => action),
      );
      slots = slots.filter((slot) => !ended.includes(slot));
    }
    for (const slot of wave) returns[first + slot] = running[slot].total;
  }
  return returns;
}
