import type { CatalogItem, Prerequisite } from "@lp/core";
import fc from "fast-check";
import { identifier, number } from "./values.ts";

/** Skills, and the links between them. */
export interface PrerequisiteGraph {
  /** Every prerequisite comes before the skills that need it. */
  skills: string[];
  prerequisites: Prerequisite[];
}

/** Graphs with no cycle and no repeated link. */
export function prerequisiteGraph(maxSkills = 8): fc.Arbitrary<PrerequisiteGraph> {
  return fc.uniqueArray(identifier(), { minLength: 1, maxLength: maxSkills }).chain((skills) => {
    const links = skills.flatMap((skill, index) =>
      skills.slice(0, index).map((prerequisite) => ({ prerequisite, skill })),
    );
    return fc.shuffledSubarray(links).map((prerequisites) => ({ skills, prerequisites }));
  });
}

/** Catalogs of distinct items, each with one to three of `skills`. */
export function catalog(skills: readonly string[], maxItems = 20): fc.Arbitrary<CatalogItem[]> {
  const item = fc.record(
    {
      id: identifier(),
      skills: fc.shuffledSubarray([...skills], {
        minLength: 1,
        maxLength: Math.min(3, skills.length),
      }),
      difficulty: number(0, 5),
      title: fc.string(),
    },
    { requiredKeys: ["id", "skills"], noNullPrototype: true },
  );
  return fc.uniqueArray(item, { minLength: 1, maxLength: maxItems, selector: ({ id }) => id });
}
