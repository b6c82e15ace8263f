import { LogError, type Prerequisite } from "@lp/core";
import { invertLists, type Lists, listAt, packLists } from "./lists.ts";

/** The dependency matrix D, stored sparsely. Skills are numbered by their place in `skills`. */
export interface SkillGraph {
  skills: readonly string[];
  skillNumbers: ReadonlyMap<string, number>;
  /** Each skill's direct prerequisites. */
  prerequisites: Lists;
  /** The skills that each skill is a direct prerequisite of. */
  dependents: Lists;
  /** Every skill, each after all its prerequisites. */
  order: Int32Array;
  /** The length of the longest chain of prerequisites that ends in each skill. */
  depth: Int32Array;
  /** Links that were dropped because they joined a skill to itself. */
  selfLoops: number;
  /** Links that were dropped because they repeated an earlier one. */
  duplicates: number;
}

/** Options of {@link buildGraph}. */
export interface GraphOptions {
  /** Skills to number first, in this order, such as a model's vocabulary. */
  skills?: readonly string[];
  /** Where the links came from, for error messages. */
  file?: string;
}

/** Indexes prerequisite links. A cycle is refused, and shown in the error. */
export function buildGraph(links: readonly Prerequisite[], options: GraphOptions = {}): SkillGraph {
  const { file } = options;
  const named = links.flatMap((link, index) =>
    (["prerequisite", "skill"] as const).map((column) => {
      const name = link[column];
      if (typeof name === "string" && name !== "") return name;
      const problem = `expected the name of a skill, got ${JSON.stringify(name)}`;
      throw new LogError({ file, row: index + 1, column }, problem, "Name both ends of each link");
    }),
  );
  const skills = [...new Set([...(options.skills ?? []), ...named])];
  const skillNumbers = new Map(skills.map((skill, index) => [skill, index]));
  const before = skills.map(() => new Set<number>());
  let selfLoops = 0;
  for (const { prerequisite, skill } of links) {
    if (prerequisite === skill) selfLoops++;
    else before[skillNumbers.get(skill) as number].add(skillNumbers.get(prerequisite) as number);
  }
  const prerequisites = packLists(before.map((set) => [...set]));
  const dependents = invertLists(prerequisites, skills.length);

  const waiting = before.map((set) => set.size);
  const order = [...skills.keys()].filter((skill) => waiting[skill] === 0);
  const depth = new Int32Array(skills.length);
  for (const skill of order) {
    for (const next of listAt(dependents, skill)) {
      depth[next] = Math.max(depth[next], depth[skill] + 1);
      if (--waiting[next] === 0) order.push(next);
    }
  }
  if (order.length < skills.length) throw cycleError(skills, before, waiting, file);

  const duplicates = links.length - selfLoops - prerequisites.values.length;
  return {
    skills,
    skillNumbers,
    prerequisites,
    dependents,
    order: Int32Array.from(order),
    depth,
    selfLoops,
    duplicates,
  };
}

const longestCycleShown = 20;

function cycleError(
  skills: readonly string[],
  before: readonly ReadonlySet<number>[],
  waiting: readonly number[],
  file?: string,
): LogError {
  // Every skill that the sort left waits on another that it left, so walking back must loop.
  const walked = new Set<number>();
  let skill = waiting.findIndex((count) => count > 0);
  while (!walked.has(skill)) {
    walked.add(skill);
    const left = [...before[skill]].filter((other) => waiting[other] > 0);
    skill = left.find((other) => before[other].has(skill)) ?? left[0];
  }
  const walk = [...walked];
  const cycle = [...walk.slice(walk.indexOf(skill)), skill].reverse();
  const names = cycle.map((member) => JSON.stringify(skills[member]));
  const hidden = names.length - longestCycleShown;
  if (hidden > 1) names.splice(longestCycleShown - 1, hidden, `(${hidden} more)`);

  const symmetric = before.every((set, to) => [...set].every((from) => before[from].has(to)));
  const remedy = symmetric
    ? "Every link is listed both ways, so these are related skills with no order: keep one direction of each link, or leave the graph out"
    : "No learner could start any of these skills: remove or reverse one of the links";
  return new LogError({ file }, `the prerequisites form a cycle: ${names.join(" → ")}`, remedy);
}
