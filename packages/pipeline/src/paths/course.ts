import { buildCurriculum } from "@lp/candidates";
import type { CatalogItem, JobOptions, Prerequisite } from "@lp/core";
import type { EventLog } from "@lp/encoding";
import { type Course, listItems } from "@lp/state-encoder";

export interface SettledCourse {
  /** The given catalog's items, and then any others that the log shows. */
  catalog: readonly CatalogItem[];
  prerequisites: readonly Prerequisite[];
  /** The ids of the items that may be recommended. */
  current: string[];
}

/** Lists the items, and refuses a graph that cannot be used before anything is trained on it. */
export function settleCourse(log: EventLog, options: Course & JobOptions): SettledCourse {
  const { prerequisites = [], onNotice } = options;
  const catalog = listItems(log, options);
  const listed = new Set(options.catalog?.map(({ id }) => id)).size || catalog.length;
  const [current, retired] = [catalog.slice(0, listed), catalog.slice(listed)];
  if (retired.length > 0) {
    onNotice?.(
      `The catalog lacks ${retired.length} of the log's items, such as ${JSON.stringify(retired[0].id)}. They inform the model, but are never recommended.`,
    );
  }
  buildCurriculum(current, prerequisites, { onNotice });
  if (current.every(({ skills }) => skills.length === 0)) {
    onNotice?.(
      `No item lists a skill, so all count as one skill, "general", and a path can only suit their difficulty to the learner. To get paths through topics, give each item's skills in the log or a catalog.`,
    );
  }
  return { catalog, prerequisites, current: current.map(({ id }) => id) };
}
