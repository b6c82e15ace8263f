import { type DecisionLog, hashText } from "@lp/core";

/** Learners are hashed into this many buckets, and the buckets are what is resampled. */
export const bucketCount = 2048;

/** `[learners]`: each learner's hash. Its low bits are the bucket. */
export function hashLearners({ learners }: DecisionLog): Uint32Array {
  const hashes = new Uint32Array(learners.length);
  for (let learner = 0; learner < hashes.length; learner++) {
    hashes[learner] = hashText(learners[learner], 0x0be);
  }
  return hashes;
}

/**
 * Counts learners across batches in constant memory. It counts each once for every batch that they
 * are in, and corrects for repeats by the learners with the smallest hashes, whom it follows. So it
 * is exact up to 1,024 learners, and at any size if no learner is split between batches.
 */
export interface LearnerCount {
  appearances: number;
  /** The followed learners, as `[hash, batches]` in order of hash. */
  sample: [number, number][];
}

const sampleSize = 1024;

export function countBatch(
  log: DecisionLog,
  hashes: Uint32Array,
  episodes: Int32Array,
): LearnerCount {
  const seen = new Uint8Array(hashes.length);
  const present: number[] = [];
  for (const episode of episodes) {
    const learner = log.episodeLearner[episode];
    if (!seen[learner]) present.push(learner);
    seen[learner] = 1;
  }
  // Twice the expected need, so that only a few learners need a second hash and sorting.
  const limit = (2 * sampleSize * 2 ** 32) / present.length;
  const sample = present
    .filter((learner) => hashes[learner] < limit)
    .map((learner): [number, number] => [
      hashes[learner] * 2 ** 21 + (hashText(log.learners[learner], 0xc0) >>> 11),
      1,
    ]);
  return { appearances: present.length, sample };
}

export function mergeCounts(first: LearnerCount, second: LearnerCount): LearnerCount {
  const appearances = first.appearances + second.appearances;
  const last = first.sample[sampleSize - 1]?.[0] ?? Infinity;
  const entering = second.sample.filter(([hash]) => hash <= last);
  if (entering.length === 0) return { appearances, sample: first.sample };
  const sample: LearnerCount["sample"] = [];
  for (const entry of first.sample.concat(entering).sort((a, b) => a[0] - b[0])) {
    const previous = sample.at(-1);
    if (previous?.[0] === entry[0]) sample[sample.length - 1] = [entry[0], previous[1] + entry[1]];
    else if (sample.length < sampleSize) sample.push(entry);
  }
  return { appearances, sample };
}

export function learnersIn({ appearances, sample }: LearnerCount): number {
  const batches = sample.reduce((total, [, count]) => total + count, 0);
  return Math.round((appearances * sample.length) / Math.max(batches, 1));
}
