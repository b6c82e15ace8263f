import type { DecisionLog, Matrix } from "./decisions.ts";
import type { StateBatch } from "./policy.ts";

type Column = Matrix | Int32Array | Uint8Array;

/** A copy of `log` with only the episodes that `keep` accepts. Learners keep their numbers. */
export function selectEpisodes(log: DecisionLog, keep: (episode: number) => boolean): DecisionLog {
  const { episodeOffsets: source } = log;
  const episodes = log.episodeLearner.map((_, episode) => episode).filter(keep);
  const episodeOffsets = new Int32Array(episodes.length + 1);
  episodes.forEach((episode, index) => {
    episodeOffsets[index + 1] = episodeOffsets[index] + source[episode + 1] - source[episode];
  });

  function pick<T extends Column>(column: T, width: number): T {
    const create = column.constructor as new (length: number) => T;
    const picked = new create(episodeOffsets[episodes.length] * width);
    for (let first = 0, last = 0; first < episodes.length; first = ++last) {
      while (episodes[last + 1] === episodes[last] + 1) last++; // Copy adjacent episodes at once.
      const run = column.subarray(
        source[episodes[first]] * width,
        source[episodes[last] + 1] * width,
      );
      picked.set(run, episodeOffsets[first] * width);
    }
    return picked;
  }

  const actionCount = log.actions.length;
  return {
    actions: log.actions,
    learners: log.learners,
    episodeLearner: episodes.map((episode) => log.episodeLearner[episode]),
    episodeOffsets,
    terminal: new Uint8Array(episodes.map((episode) => log.terminal[episode])),
    action: pick(log.action, 1),
    reward: pick(log.reward, 1),
    propensity: log.propensity && pick(log.propensity, 1),
    stateSize: log.stateSize,
    state: pick(log.state, log.stateSize),
    mask: log.mask && pick(log.mask, actionCount),
    targetProbs: log.targetProbs && pick(log.targetProbs, actionCount),
    q: log.q && pick(log.q, actionCount),
    file: log.file,
    sourceRow: log.sourceRow && pick(log.sourceRow, 1),
  };
}

/** The states of every step of `log`, for a policy to decide in. */
export function statesOf(log: DecisionLog): StateBatch {
  return { rows: log.action.length, state: log.state, mask: log.mask };
}
