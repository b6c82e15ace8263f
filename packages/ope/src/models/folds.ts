import { checkNumber, type DecisionLog, hashText, Random } from "@lp/core";
import { range } from "../vectors.ts";

/** How learners are divided for cross-fitting. */
export interface FoldOptions {
  /** Each learner is predicted by a model fitted on the other folds. @defaultValue 3 */
  folds?: number;
  /** @defaultValue 1 */
  seed?: number;
}

/** The episodes to fit on, and the other learners' episodes to predict. */
export interface Fold {
  train: Int32Array;
  test: Int32Array;
}

/** Deals learners into equal folds, in an order that their place in the log does not affect. */
export function foldsOf(
  log: DecisionLog,
  { folds = 3, seed = 1 }: FoldOptions,
  purpose: string,
): Fold[] {
  checkNumber("folds", folds, { min: 2, max: 100, integer: true });
  const salt = hashText(`${purpose}/${checkNumber("seed", seed, { integer: true })}`);
  const hashes = log.learners.map((learner) => hashText(learner, salt));
  const present = [...new Set(log.episodeLearner)].sort((a, b) => hashes[a] - hashes[b]);
  const all = range(log.episodeLearner.length);
  if (present.length < 2) return [{ train: all, test: all }];
  const foldOf = new Int32Array(hashes.length);
  present.forEach((learner, rank) => {
    foldOf[learner] = rank % folds;
  });
  return Array.from({ length: Math.min(folds, present.length) }, (_, fold) => ({
    train: all.filter((episode) => foldOf[log.episodeLearner[episode]] !== fold),
    test: all.filter((episode) => foldOf[log.episodeLearner[episode]] === fold),
  }));
}

/** The rows of `episodes`, each up to `horizon` steps. */
export function rowsOf(
  { episodeOffsets: offsets }: DecisionLog,
  episodes: Int32Array,
  horizon = Infinity,
): Int32Array {
  const rows: number[] = [];
  for (const episode of episodes) {
    const end = Math.min(offsets[episode + 1], offsets[episode] + horizon);
    for (let row = offsets[episode]; row < end; row++) rows.push(row);
  }
  return Int32Array.from(rows);
}

/** At most `count` of `items`, drawn at random and kept in order. */
export function subsample(items: Int32Array, count: number, seed: number): Int32Array {
  if (items.length <= count) return items;
  return Random.fromSeed(seed, "subsample")
    .shuffle(items.slice())
    .slice(0, Math.ceil(count))
    .sort();
}

/** Writes the rows of `part` to `rows` of a table that is `width` wide. */
export function putRows(
  table: Float32Array | Float64Array,
  width: number,
  rows: Int32Array,
  part: ArrayLike<number>,
): void {
  for (let index = 0, at = 0; index < rows.length; index++) {
    const start = rows[index] * width;
    for (let column = 0; column < width; column++) table[start + column] = part[at++];
  }
}
