import { sum } from "@lp/core";
import { type ReturnOptions, settingsOf } from "../options.ts";
import { vector } from "../vectors.ts";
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
  const horizon = Math.max(
    ...[steps, rewards].map((amounts) =>
      covering(
        vector(longest, (time) => gamma ** time * amounts[time]),
        coverage,
      ),
    ),
  );
  return longest <= 1.5 * horizon ? longest : horizon;
}

/** How many of `amounts`, from the first, it takes to reach `share` of their sum. */
export function covering(amounts: Float64Array, share: number): number {
  let missing = share * sum(amounts);
  let count = 0;
  while (missing > 0) missing -= amounts[count++];
  return count;
}
