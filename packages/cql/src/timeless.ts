/**
 * Where episodes end after a fixed number of steps, Q-learning has two troubles (Pardo et al. 2018,
 * "Time Limits in Reinforcement Learning"). If the state does not count steps, the states that come
 * late look as if they caused the end, so progress is avoided. If it does, the evidence is spread
 * over the steps, and a state that the logger reaches only late is unknown early. The timeless view
 * mends both, and is wrong where the time matters, as with a final exam.
 */
import type { DecisionLog } from "@lp/core";

/** The length at which at least a tenth of the episodes end and which none exceeds, if there is one. */
export function timeLimit({ episodeOffsets, terminal }: DecisionLog): number | undefined {
  const lengths = episodeOffsets.subarray(1).map((end, episode) => end - episodeOffsets[episode]);
  const longest = lengths.reduce((most, length) => Math.max(most, length), 0);
  const ended = lengths.filter((length, episode) => length === longest && terminal[episode]).length;
  return longest > 1 && ended >= Math.max(2, lengths.length / 10) ? longest : undefined;
}

export interface View {
  log: DecisionLog;
  gamma: number;
  /** The features that Q must not see. */
  hidden: number[];
}

/** Reads the time limit as a cut-off, spreads its end evenly over the steps, and hides the clock. */
export function timelessView(log: DecisionLog, gamma: number): View {
  const limit = timeLimit(log);
  if (limit === undefined) return { log, gamma, hidden: [] };
  const { episodeOffsets: offsets, state, stateSize } = log;
  const isFull = (episode: number): boolean => offsets[episode + 1] - offsets[episode] === limit;
  const example = offsets[log.terminal.findIndex((_, episode) => isFull(episode))];
  const onlyCountsSteps = (feature: number): boolean =>
    log.terminal.every((_, episode) => {
      for (let step = 0; step < offsets[episode + 1] - offsets[episode]; step++) {
        if (
          state[(offsets[episode] + step) * stateSize + feature] !==
          state[(example + step) * stateSize + feature]
        )
          return false;
      }
      return true;
    });
  return {
    log: { ...log, terminal: log.terminal.map((ended, episode) => (isFull(episode) ? 0 : ended)) },
    gamma: gamma * (1 - 1 / limit),
    hidden: [...Array(stateSize).keys()].filter(onlyCountsSteps),
  };
}
