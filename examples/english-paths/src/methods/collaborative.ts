import type { LearningEvent } from "@lp/core";
import { course, isPositive, itemNumbers } from "../world.ts";
import { bestFirst, type Method } from "./method.ts";

export interface FilterSettings {
  neighbors: number;
  /** What each earlier event's weight is multiplied by at each new one. */
  recency: number;
  /** What a failed or abandoned resource counts for, where positive feedback counts 1. */
  negative: number;
}

interface Profile {
  id?: string;
  /** The cosine with each logged learner, up to a factor. */
  similarity: Float64Array;
  seen: Set<number>;
}

/** User-based collaborative filtering: unseen resources that the most similar learners did well on. */
export function collaborative(
  log: readonly LearningEvent[][],
  settings: FilterSettings,
): Method<Profile> {
  const feedback = (event: LearningEvent): number => (isPositive(event) ? 1 : settings.negative);
  const rows = log.map(
    (history) =>
      new Map(history.map((event) => [itemNumbers.get(event.item) as number, feedback(event)])),
  );
  const columns = course.catalog.map((): [learner: number, value: number][] => []);
  rows.forEach((row, learner) => {
    const length = Math.hypot(...row.values()) || 1;
    for (const [item, value] of row) columns[item].push([learner, value / length]);
  });

  function observe({ similarity, seen }: Profile, event: LearningEvent): void {
    const item = itemNumbers.get(event.item) as number;
    for (let other = 0; other < similarity.length; other++) similarity[other] *= settings.recency;
    for (const [other, value] of columns[item]) similarity[other] += value * feedback(event);
    seen.add(item);
  }
  function rank({ id, similarity, seen }: Profile): number[] {
    const least = similarity.toSorted().at(-settings.neighbors - 1) ?? 0;
    const scores = new Float64Array(columns.length);
    similarity.forEach((weight, other) => {
      if (weight < least || weight <= 0 || log[other][0].learner === id) return;
      for (const [item, value] of rows[other]) scores[item] += weight * value;
    });
    return bestFirst(scores).filter((item) => !seen.has(item));
  }
  return {
    observe,
    recall: async (histories) =>
      histories.map((history) => {
        const profile = {
          id: history[0]?.learner,
          similarity: new Float64Array(log.length),
          seen: new Set<number>(),
        };
        for (const event of history) observe(profile, event);
        return profile;
      }),
    rank: async (profiles) => profiles.map(rank),
  };
}
