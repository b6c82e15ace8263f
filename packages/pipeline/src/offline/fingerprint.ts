import { type DecisionLog, hashText } from "@lp/core";

const stepsHashed = 30;
const kept = 1024;

/**
 * A small sketch of the learners that a model was fitted on, by which to recognise them in a log
 * that is offered as evidence. It keeps only the lowest hashes of histories, and no identifier.
 */
export function fingerprint(...logs: DecisionLog[]): Uint32Array {
  const digests = logs
    .flatMap(historiesOf)
    .map(({ name, actions }) => hashText(`${name}/${actions.join()}`));
  return Uint32Array.from(digests).sort().slice(0, kept);
}

/** Whether `log` holds histories that went into `sketch`, even if they have grown since. */
export function overlaps(sketch: Uint32Array, log: DecisionLog): boolean {
  const known = new Set(sketch);
  const beginsAsKnown = (name: string, actions: Int32Array): boolean => {
    let text = `${name}/`;
    return actions.some((action, step) => {
      text += step > 0 ? `,${action}` : action;
      return known.has(hashText(text));
    });
  };
  // Another log may reuse the names, and short histories then agree by luck. Giving each learner
  // the next one's history shows how often. A learner who matches either way is no evidence.
  const histories = historiesOf(log);
  let [matches, byLuck] = [0, 0];
  for (const [index, { name, actions }] of histories.entries()) {
    const own = beginsAsKnown(name, actions);
    const borrowed = beginsAsKnown(name, histories[(index + 1) % histories.length].actions);
    if (own && !borrowed) matches++;
    if (borrowed && !own) byLuck++;
  }
  return matches > byLuck + 3 * Math.sqrt(byLuck + 1);
}

/** Each learner's first actions. */
function historiesOf({
  learners,
  episodeLearner,
  episodeOffsets,
  action,
}: DecisionLog): { name: string; actions: Int32Array }[] {
  const firstEpisodes = [...episodeLearner.keys()].filter(
    (episode) => episodeLearner[episode] !== episodeLearner[episode - 1],
  );
  return firstEpisodes.map((episode, index) => {
    const start = episodeOffsets[episode];
    const end = Math.min(
      start + stepsHashed,
      episodeOffsets[firstEpisodes[index + 1] ?? episodeLearner.length],
    );
    return { name: learners[episodeLearner[episode]], actions: action.subarray(start, end) };
  });
}
