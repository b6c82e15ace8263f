import { type CatalogItem, checkNumber, LogError, type Prerequisite } from "@lp/core";
import { buildGraph, type GraphOptions, type SkillGraph } from "./graph.ts";
import { invertLists, type Lists, listAt, packLists } from "./lists.ts";

/** A catalog item, with what earlier learners made of it where that is known. */
export interface Resource extends CatalogItem {
  /** The mean rating, on the platform's own scale. */
  rating?: number;
  /** From 0 to 1. */
  completionRate?: number;
}

type Range = readonly [low: number, high: number];

export interface CurriculumOptions extends GraphOptions {
  /** The difficulties that become 0 and 1. Default: 0 and 1 if all lie there, else the extremes. */
  difficultyRange?: Range;
  /** The ratings that become 0 and 1. Default: 0, and the highest rating or 1. */
  ratingRange?: Range;
  /** Told of links that were dropped or passed over. */
  onNotice?: (message: string) => void;
}

/** A catalog and its prerequisite graph, indexed. Items are numbered by their place in `items`. */
export interface Curriculum {
  graph: SkillGraph;
  items: readonly Resource[];
  itemNumbers: ReadonlyMap<string, number>;
  itemSkills: Lists;
  skillItems: Lists;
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
  /** ρ, from 0 to 1. An item without one gets the mean, as with `rating`. */
  difficulty: Float32Array;
  /** ḡ, from 0 to 1. */
  rating: Float32Array;
  /** The lower of the item's own rating and completion rate; 1 where it has neither. */
  quality: Float32Array;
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
  const itemSkills = packLists(
    items.map((item) =>
      [...new Set(item.skills)].map((name) => graph.skillNumbers.get(name) as number),
    ),
  );
  const skillItems = invertLists(itemSkills, graph.skills.length);
  const taught = (skill: number): boolean =>
    skillItems.offsets[skill + 1] > skillItems.offsets[skill];

  const required: number[][] = graph.skills.map(() => []);
  for (const skill of graph.order) {
    const direct = [...listAt(graph.prerequisites, skill)];
    required[skill] = [...new Set(direct.flatMap((one) => (taught(one) ? one : required[one])))];
  }
  const taughtWithDependents = Uint8Array.from(graph.skills, (_, skill) =>
    Number(
      listAt(skillItems, skill).every((item) =>
        listAt(itemSkills, item).some((other) => required[other].includes(skill)),
      ),
    ),
  );

  const untaught = [...new Set(graph.prerequisites.values)].filter((skill) => !taught(skill));
  const notices = [
    graph.selfLoops > 0 && `Dropped ${graph.selfLoops} link(s) from a skill to itself.`,
    graph.duplicates > 0 && `Dropped ${graph.duplicates} repeated link(s).`,
    untaught.length > 0 &&
      `No item teaches ${untaught.length} prerequisite(s), such as ${JSON.stringify(graph.skills[untaught[0]])}, so they lock nothing.`,
  ];
  for (const notice of notices) if (notice) options.onNotice?.(notice);

  const [easiest, hardest] = extremes(items, "difficulty");
  const difficultyRange: Range = easiest >= 0 && hardest <= 1 ? [0, 1] : [easiest, hardest];
  const ratingRange: Range = [0, Math.max(1, extremes(items, "rating")[1])];
  for (const name of ["difficultyRange", "ratingRange"] as const) {
    const range = options[name];
    if (range) checkNumber(`${name}[1]`, range[1], { above: checkNumber(`${name}[0]`, range[0]) });
  }
  const rating = scaled(items, "rating", options.ratingRange ?? ratingRange);
  return {
    graph,
    items,
    itemNumbers,
    itemSkills,
    skillItems,
    requirements: packLists(required),
    taughtWithDependents,
    difficulty: scaled(items, "difficulty", options.difficultyRange ?? difficultyRange),
    rating,
    quality: Float32Array.from(items, (item, index) =>
      Math.min(item.rating === undefined ? 1 : rating[index], item.completionRate ?? 1),
    ),
  };
}

function numberItems(items: readonly Resource[]): Map<string, number> {
  const numbers = new Map<string, number>();
  items.forEach((item, index) => {
    const refuse = (column: string, problem: string, remedy: string): never => {
      throw new LogError({ row: index + 1, column }, problem, remedy);
    };
    if (numbers.has(item.id)) {
      const problem = `the catalog lists ${JSON.stringify(item.id)} twice`;
      refuse("id", problem, "List each item once, with all its skills");
    }
    if (!Array.isArray(item.skills)) {
      refuse("skills", `expected a list, got ${JSON.stringify(item.skills)}`, "Use [] for none");
    }
    for (const column of ["difficulty", "rating", "completionRate"] as const) {
      const value = item[column];
      const share = column === "completionRate";
      if (value === undefined) continue;
      if (Number.isFinite(value) && (!share || (value >= 0 && value <= 1))) continue;
      const problem = `expected a number${share ? " from 0 to 1" : ""}, got ${value}`;
      refuse(column, problem, "Leave it out where it is unknown");
    }
    numbers.set(item.id, index);
  });
  return numbers;
}

function extremes(items: readonly Resource[], field: "difficulty" | "rating"): Range {
  return [
    items.reduce((low, item) => Math.min(low, item[field] ?? low), Infinity),
    items.reduce((high, item) => Math.max(high, item[field] ?? high), -Infinity),
  ];
}

function scaled(
  items: readonly Resource[],
  field: "difficulty" | "rating",
  [low, high]: Range,
): Float32Array {
  const values = Float32Array.from(items, (item) =>
    Math.min(1, Math.max(0, ((item[field] ?? NaN) - low) / (high - low))),
  );
  const known = values.filter((value) => !Number.isNaN(value));
  const mean = known.length > 0 ? known.reduce((sum, value) => sum + value) / known.length : 0.5;
  return values.map((value) => (Number.isNaN(value) ? mean : value));
}

/**
 * D between two items (eq. 17): 1 where `item` shares a skill with `previous` or has one of its
 * skills as a direct prerequisite, and otherwise 0. It is 0 at the first step, where `previous` is −1.
 */
export function coherence(curriculum: Curriculum, previous: number, item: number): number {
  if (previous < 0) return 0;
  const { offsets, values } = curriculum.itemSkills;
  const required = curriculum.requirements;
  for (let from = offsets[previous]; from < offsets[previous + 1]; from++) {
    for (let to = offsets[item]; to < offsets[item + 1]; to++) {
      const skill = values[to];
      if (values[from] === skill) return 1;
      for (let at = required.offsets[skill]; at < required.offsets[skill + 1]; at++) {
        if (required.values[at] === values[from]) return 1;
      }
    }
  }
  return 0;
}
