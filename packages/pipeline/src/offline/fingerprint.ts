import { type DecisionLog, hashText } from "@lp/core";

const stepsHashed = 30;
const kept = 1024;

/**
 * A small sketch of the learners that a model was fitted on, by which to recognise them in a log
 * that is offered as evidence. It keeps only the lowest hashes of histories, and no identifier.
 */
export function fingerprint(...logs: DecisionLog[]): Uint32Array {
  return Uint32Array.from(logs.flatMap((log) => digests(log, 0)))
    .sort()
    .slice(0, kept);
}

/** Whether `log` holds histories that went into `sketch`. */
export function overlaps(sketch: Uint32Array, log: DecisionLog): boolean {
  const known = new Set(sketch);
  // Another log may reuse the names, and short histories then agree by luck. Giving each history
  // to the next learner shows how often.
  const [matches, byLuck] = [0, 1].map(
    (shift) => digests(log, shift).filter((digest) => known.has(digest)).length,
  );
  return matches > byLuck + 3 * Math.sqrt(byLuck);
}

function digests(
  { learners, episodeLearner, episodeOffsets, action }: DecisionLog,
  shift: number,
): number[] {
  const firstEpisodes = [...episodeLearner.keys()].filter(
    (episode) => episodeLearner[episode] !== episodeLearner[episode - 1],
  );
  return firstEpisodes.map((episode, index) => {
    const start = episodeOffsets[episode];
    const end = Math.min(
      start + stepsHashed,
      episodeOffsets[firstEpisodes[index + 1] ?? episodeLearner.length],
    );
    const name = learners[episodeLearner[firstEpisodes[(index + shift) % firstEpisodes.length]]];
    return hashText(`${name}/${action.subarray(start, end).join()}`);
  });
}
