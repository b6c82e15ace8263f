import type { Prerequisite } from "@lp/core";
import { buildGraph, type GraphOptions, type SkillGraph } from "./graph.ts";
import { countAt, invertLists, type Lists, listAt, packLists } from "./lists.ts";
import {
  type ItemScales,
  numberItems,
  type Resource,
  type ScaleOptions,
  scaleItems,
} from "./resources.ts";
import { buildShelves, type Shelves } from "./shelves.ts";

/** Options of {@link buildCurriculum}. */
export interface CurriculumOptions extends GraphOptions, ScaleOptions {
  /** Told of links that were dropped or passed over. */
  onNotice?: (message: string) => void;
}

/** A catalog and its prerequisite graph, indexed. Items are numbered by their place in `items`. */
export interface Curriculum extends ItemScales {
  graph: SkillGraph;
  items: readonly Resource[];
  itemNumbers: ReadonlyMap<string, number>;
  itemSkills: Lists;
  skillItems: Lists;
  shelves: Shelves;
  /**
   * What must be known before each skill opens: its prerequisites, except that one that no item
   * teaches, and so could never be met, stands for its own prerequisites.
   */
  requirements: Lists;
  /**
   * 1 for a skill that is taught only together with skills that require it. It cannot lock the
   * items that teach it, or it could never be learned.
   */
  taughtWithDependents: Uint8Array;
}

/** Indexes a catalog and its prerequisites once, for any number of learners. */
export function buildCurriculum(
  items: readonly Resource[],
  links: readonly Prerequisite[] = [],
  options: CurriculumOptions = {},
): Curriculum {
  const itemNumbers = numberItems(items);
  const skills = [...(options.skills ?? []), ...items.flatMap((item) => item.skills)];
  const graph = buildGraph(links, { skills, file: options.file });
  const skillsOf = items.map((item) =>
    [...new Set(item.skills)].map((name) => graph.skillNumbers.get(name) as number),
  );
  const itemSkills = packLists(skillsOf);
  const skillItems = invertLists(itemSkills, graph.skills.length);
  const required = requirementsOf(graph, skillItems);
  const taughtWithDependents = Uint8Array.from(graph.skills, (_, skill) =>
    Number(
      listAt(skillItems, skill).every((item) =>
        skillsOf[item].some((other) => required[other].has(skill)),
      ),
    ),
  );
  for (const notice of noticesOf(graph, skillItems)) options.onNotice?.(notice);

  const scales = scaleItems(items, options);
  return {
    graph,
    items,
    itemNumbers,
    itemSkills,
    skillItems,
    shelves: buildShelves(skillsOf, graph.skills.length, scales),
    requirements: packLists(required.map((own) => [...own])),
    taughtWithDependents,
    ...scales,
  };
}

function requirementsOf(graph: SkillGraph, skillItems: Lists): Set<number>[] {
  const required = graph.skills.map(() => new Set<number>());
  for (const skill of graph.order) {
    for (const earlier of listAt(graph.prerequisites, skill)) {
      const standIns = countAt(skillItems, earlier) > 0 ? [earlier] : required[earlier];
      for (const one of standIns) required[skill].add(one);
    }
  }
  return required;
}

function noticesOf(graph: SkillGraph, skillItems: Lists): string[] {
  const untaught = [...new Set(graph.prerequisites.values)].filter(
    (skill) => countAt(skillItems, skill) === 0,
  );
  return [
    graph.selfLoops > 0 && `Dropped ${graph.selfLoops} link(s) from a skill to itself.`,
    graph.duplicates > 0 && `Dropped ${graph.duplicates} repeated link(s).`,
    untaught.length > 0 &&
      `No item teaches ${untaught.length} prerequisite(s), such as ${JSON.stringify(graph.skills[untaught[0]])}, so they lock nothing.`,
  ].filter((notice) => notice !== false);
}
