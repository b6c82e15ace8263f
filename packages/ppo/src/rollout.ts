import type { Pause, Random } from "@lp/core";
import type { ActorCritic } from "./actor-critic.ts";
import type { Episodes } from "./episodes.ts";
import type { ObservationTable } from "./observations.ts";
import type { Experience } from "./update.ts";

interface RolloutOptions {
  table: ObservationTable;
  steps: number;
  random: Random;
  pause: Pause;
}

/** Follows the policy for `steps` steps in every slot, storing what it saw in `table`. */
export async function collectRollout(
  policy: ActorCritic,
  episodes: Episodes,
  { table, steps, random, pause }: RolloutOptions,
): Promise<Experience> {
  const { slots } = episodes;
  const lanes = slots.length;
  const rows = steps * lanes;
  const width = policy.scorer.actions;
  const actions = new Int32Array(rows);
  const ends = new Uint8Array(rows);
  const reference = new Float64Array(rows * width);
  const [rewards, values, nextValues, propensities] = [0, 1, 2, 3].map(
    () => new Float64Array(rows),
  );
  // The states that follow a cut-off are stored after the rollout's own, and valued together.
  const cutOff: number[] = [];

  for (let first = 0; first < rows; first += lanes) {
    await pause();
    for (const slot of slots) table.write(episodes.observations[slot], first + slot);
    const assessment = await policy.assessRows(table, first, lanes);
    reference.set(assessment.probabilities, first * width);
    values.set(assessment.values, first);
    const chosen = slots.map((slot) =>
      random.categorical(reference, (first + slot) * width, width),
    );
    await episodes.step(chosen, (slot, { observation, reward, terminated, truncated }) => {
      const row = first + slot;
      actions[row] = chosen[slot];
      propensities[row] = reference[row * width + chosen[slot]];
      rewards[row] = reward;
      ends[row] = Number(terminated || truncated || row + lanes >= rows);
      if (ends[row] && !terminated) table.write(observation, rows + cutOff.push(row) - 1);
    });
  }

  for (let row = 0; row < rows; row++) if (!ends[row]) nextValues[row] = values[row + lanes];
  const last = await policy.assessRows(table, rows, cutOff.length);
  cutOff.forEach((row, at) => {
    nextValues[row] = last.values[at];
  });
  return { table, actions, propensities, reference, rewards, values, nextValues, ends, lanes };
}
