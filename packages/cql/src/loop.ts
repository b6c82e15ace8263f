import { createPause, type JobOptions, type Random, sum } from "@lp/core";

export interface Schedule extends JobOptions {
  stage: string;
  steps: number;
  learningRate: number;
}

const stepsPerRound = 25;

/**
 * Runs `steps` gradient steps in short rounds, at a learning rate that falls to zero along a
 * cosine. Between rounds it reports progress and lets the event loop turn, so that it can be stopped.
 */
export async function inRounds(
  { stage, steps, learningRate, onProgress, signal }: Schedule,
  round: (count: number, learningRate: number, done: number) => Promise<void>,
): Promise<void> {
  const pause = createPause();
  for (let done = 0; done < steps; ) {
    signal?.throwIfAborted();
    const count = Math.min(stepsPerRound, steps - done);
    const rate = (learningRate * (1 + Math.cos((Math.PI * done) / steps))) / 2;
    done += count;
    await round(count, rate, done);
    onProgress?.({ stage, done, total: steps });
    await pause();
  }
}

/** `size` of `rows`, drawn with replacement. */
export function drawBatch(rows: Int32Array, size: number, random: Random): Int32Array {
  return new Int32Array(size).map(() => rows[random.integer(rows.length)]);
}

/** A pool of row numbers, in which each row stands about in proportion to its `priority`. */
export function inProportion(priority: Float32Array, random: Random): Int32Array {
  const pool = new Int32Array(4 * priority.length);
  const spacing = sum(priority) / pool.length;
  let filled = 0;
  let credit = random.uniform() * spacing;
  priority.forEach((value, row) => {
    for (credit += value; credit >= spacing && filled < pool.length; credit -= spacing)
      pool[filled++] = row;
  });
  return pool.subarray(0, filled);
}
