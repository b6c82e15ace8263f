import { buildCurriculum, listAt } from "@lp/candidates";
import type { LearningEvent } from "@lp/core";
import { course, itemNumbers } from "../world.ts";
import { bestFirst, type Method } from "./method.ts";

export interface RuleSettings {
  passMark: number;
  /** Places to move on after a pass, and back after a fail. */
  forward: number;
  back: number;
}

interface Bookmark {
  place: number;
  seen: Set<number>;
}

/** Follows one fixed order, by depth in the graph and then difficulty, skipping what was seen. */
export function ruleBased({ passMark, forward, back }: RuleSettings): Method<Bookmark> {
  const { graph, itemSkills, difficulty } = buildCurriculum(course.catalog, course.prerequisites);
  const depth = (item: number): number =>
    Math.max(...listAt(itemSkills, item).map((skill) => graph.depth[skill]));
  const order = bestFirst(difficulty.map((level, item) => -depth(item) - level));

  function observe(bookmark: Bookmark, event: LearningEvent): void {
    const item = itemNumbers.get(event.item) as number;
    const passed = (event.outcome ?? 0) >= passMark;
    bookmark.place = Math.max(0, order.indexOf(item) + (passed ? forward : -back));
    bookmark.seen.add(item);
  }
  return {
    observe,
    recall: async (histories) =>
      histories.map((history) => {
        const bookmark = { place: 0, seen: new Set<number>() };
        for (const event of history) observe(bookmark, event);
        return bookmark;
      }),
    rank: async (bookmarks) =>
      bookmarks.map(({ place, seen }) =>
        [...order.slice(place), ...order.slice(0, place).reverse()].filter(
          (item) => !seen.has(item),
        ),
      ),
  };
}
