import { type ReturnOptions, settingsOf } from "../options.ts";
import { type LogInput, toLog } from "./input.ts";
import { longestEpisode } from "./steps.ts";
import { checkNotEmpty, checkOutcomes } from "./validate.ts";

/** A verdict needs 90%; the margin keeps that true on learners other than those measured. */
const coverage = 0.93;

/**
 * A horizon to fix before the test learners are read: the shortest that holds 93% of the logged
 * discounted steps and of the discounted absolute reward. If whole episodes are at most half as
 * long again, it is their length, so that a reward that comes only at the end is never left out.
 */
export function chooseHorizon(input: LogInput, options: Pick<ReturnOptions, "gamma"> = {}): number {
  const { gamma } = settingsOf(options);
  const log = toLog(input);
  checkNotEmpty(log.action.length);
  checkOutcomes(log);
  const longest = longestEpisode(log);
  const steps = new Float64Array(longest);
  const rewards = new Float64Array(longest);
  const { episodeOffsets: offsets, reward } = log;
  for (let episode = 0; episode + 1 < offsets.length; episode++) {
    for (let row = offsets[episode], time = 0; row < offsets[episode + 1]; row++, time++) {
      steps[time]++;
      rewards[time] += Math.abs(reward[row]);
    }
  }
  const horizon = Math.max(covering(steps, gamma), covering(rewards, gamma));
  return longest <= 1.5 * horizon ? longest : horizon;
}

function covering(amounts: Float64Array, gamma: number): number {
  const discounted = amounts.map((amount, time) => amount * gamma ** time);
  let missing = coverage * discounted.reduce((total, amount) => total + amount);
  let horizon = 0;
  while (missing > 0) missing -= discounted[horizon++];
  return horizon;
}
