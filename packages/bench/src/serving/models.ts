import { trainOffline, trainPaths } from "@lp/pipeline";
import type { Model } from "@lp/serve";
import { Recommender, readEvents } from "@lp/serve";
import { englishCourse, SimulatedLearner, simulateEvents } from "@lp/simulator";
import { useBackend } from "@lp/tensor";
import { teach } from "./loop.ts";

/** The paths paper's course: 420 resources. */
const platform = englishCourse();
export const course = { catalog: platform.catalog, prerequisites: platform.prerequisites };
export const pupil = (number: number): SimulatedLearner =>
  SimulatedLearner.create(platform, number);

const cql = { cql: { steps: 20 }, boldness: [0.5], resamples: 0 };
const log = (): ReturnType<typeof simulateEvents> =>
  simulateEvents(platform, { learners: 30, sessions: 2 });

/** Each kind of policy at its default size. They are barely trained, as that costs no serving time. */
export const policies: Record<string, () => Promise<Model | undefined>> = {
  "cold start": async () => undefined,
  "offline, from the store": async () => {
    await useBackend("simd", { threads: 1 });
    const recommender = await Recommender.open({ store: ":memory:", ...course, seed: 1 });
    await teach({ recommender, client: recommender, pupil, served: 0 }, 60);
    const events = await readEvents(recommender.store).finally(() => recommender.close());
    return (await trainOffline(events, cql)).model;
  },
  "offline, from a plain log": async () => {
    await useBackend("simd", { threads: 1 });
    return (
      await trainOffline(
        { ...log(), action: undefined, propensity: undefined },
        { ...cql, catalog: course.catalog },
      )
    ).model;
  },
  paths: async () => {
    await useBackend("simd", { threads: 1 });
    const config = {
      encoder: { maxSteps: 5, transitionSteps: 5 },
      pathLength: 4,
      ppo: { steps: 64 },
    };
    return (await trainPaths(log(), { ...course, config })).model;
  },
};

export function percentiles(milliseconds: readonly number[]): string {
  const sorted = milliseconds.toSorted((a, b) => a - b);
  const at = (share: number): string => sorted[Math.floor(share * sorted.length)].toFixed(2);
  return `p50 ${at(0.5)} ms, p99 ${at(0.99)} ms`;
}
