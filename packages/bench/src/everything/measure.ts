/** A feature's time in milliseconds, or why there is none. */
export type Timings = Record<string, number | string>;

/** Work by feature, in an order in which each can use what the earlier ones made. */
export type Jobs = Record<string, () => unknown>;

/** Times each job once, cold, as a user meets it. `only` names the features to time. */
export async function measure(jobs: Jobs, only: readonly string[]): Promise<Timings> {
  const timings: Timings = {};
  for (const [feature, job] of Object.entries(jobs)) {
    if (!only.includes(feature)) continue;
    const start = performance.now();
    try {
      await job();
      timings[feature] = performance.now() - start;
    } catch (error) {
      timings[feature] = (error as Error).message;
    }
  }
  return timings;
}
