import { type Steps, targetOf } from "../log/steps.ts";
import type { StateModel } from "../models/projection.ts";

/** The target presses on the edge of the log where it is this many times as common as the logger. */
const muchMoreOften = 5;
/** What one step beyond the log may change an episode's return by, in the return's deviations. */
export const worthOfUnknown = 5;

/**
 * How many times in an episode, discounted, the target can expect to step beyond the log. After a
 * state and action that were seen n times, an outcome is new with a chance of about 1 / (n + 1)
 * (Good, 1953). Where the target presses on the edge of the log, such an outcome is a state that
 * shows in no weight and no residual, so the estimate's own spread says nothing of it.
 *
 * @param weight `[steps]`: wₜρₜ, normalized.
 */
export function stepsBeyondLog(steps: Steps, states: StateModel, weight: Float64Array): number {
  if (weight.every((own) => own <= muchMoreOften)) return 0;
  const regions = states.regions();
  const { log, gamma, horizon } = steps;
  const { episodeOffsets: offsets } = log;
  const targetProbs = targetOf(log);
  const width = log.actions.length;
  const episodes = offsets.length - 1;
  const [target, logged] = [0, 1].map(() => new Float64Array(regions.examples.length));
  const [mass, visits] = [0, 1].map(() => new Float64Array(target.length * width));
  for (let episode = 0; episode < episodes; episode++) {
    const end = Math.min(offsets[episode + 1], offsets[episode] + horizon);
    for (let row = offsets[episode], discount = 1; row < end; row++, discount *= gamma) {
      const region = regions.cellOf[row];
      // Ratios that were fitted by least squares can dip below zero.
      const arriving = row === offsets[episode] ? 1 : discount * Math.max(0, weight[row - 1]);
      target[region] += arriving;
      logged[region] += discount;
      visits[region * width + log.action[row]]++;
      for (let action = 0; action < width; action++) {
        mass[region * width + action] += arriving * targetProbs[row * width + action];
      }
    }
  }
  let beyond = 0;
  target.forEach((own, region) => {
    const excess = 1 - (muchMoreOften * logged[region]) / own;
    for (let at = region * width; excess > 0 && at < (region + 1) * width; at++) {
      beyond += (excess * mass[at]) / (visits[at] + 1);
    }
  });
  return beyond / episodes;
}
