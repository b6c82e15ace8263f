import {
  buildCurriculum,
  type Curriculum,
  candidateRules,
  describeLearner,
  type LearnerState,
  listAt,
} from "@lp/candidates";
import { type CatalogItem, OptionError, type Prerequisite, skillSeparator } from "@lp/core";
import { kindOfWord } from "@lp/encoding";
import type { Showing } from "./policy.ts";

export const scaffolds = ["hinted_item", "worked_example", "instruction"];

/** Spelled out, since a saved model that chooses among the server's moves rests on them. */
export const servingRules = candidateRules({ masteredAt: 0.85, unlockAt: 0.6 });

/** A catalog, indexed for serving. Items go by their place in it. */
export interface Course {
  catalog: readonly CatalogItem[];
  prerequisites: readonly Prerequisite[];
  curriculum: Curriculum;
  /** From 0, the easiest, up to at most 6. */
  levels: number[];
  /** How each item is presented, going by its type: `attempt`, or one of {@link scaffolds}. */
  forms: string[];
  /** For each skill, whether any item puts it to the test. */
  assessed: boolean[];
}

const mostLevels = 7;
const jumpLevels = 3;

/** Checks a catalog and indexes it. Items with no skill share one. */
export function buildCourse(
  catalog: readonly CatalogItem[],
  prerequisites: readonly Prerequisite[] = [],
  onNotice?: (message: string) => void,
): Course {
  if (catalog.length === 0) throw new OptionError("The catalog is empty. List at least one item.");
  const items = catalog.map((item) =>
    item.skills?.length === 0 ? { ...item, skills: ["general practice"] } : item,
  );
  const curriculum = buildCurriculum(items, prerequisites, { onNotice });
  const joined = curriculum.graph.skills.find((skill) => skill.includes(skillSeparator));
  if (joined !== undefined) {
    throw new OptionError(
      `The skill ${JSON.stringify(joined)} holds "${skillSeparator}", which separates skills in a log. Rename it, or list its parts.`,
    );
  }
  const forms = catalog.map(
    ({ type = "" }) => scaffolds.find((form) => form === kindOfWord(type)) ?? "attempt",
  );
  // Levels go by rank, as a catalog's own scale may be anything.
  const distinct = [...new Set(curriculum.difficulty)].sort((a, b) => a - b);
  const perRank = Math.min(1, mostLevels / distinct.length);
  const levelOf = new Map(distinct.map((value, rank) => [value, Math.floor(rank * perRank)]));
  return {
    catalog,
    prerequisites,
    curriculum,
    levels: Array.from(curriculum.difficulty, (value) => levelOf.get(value) as number),
    forms,
    assessed: curriculum.graph.skills.map((_, skill) =>
      listAt(curriculum.skillItems, skill).some((item) => forms[item] === "attempt"),
    ),
  };
}

/** The chance that the item after `from` is three or more levels away from it, up or down. */
export function chanceOfJump(
  { levels, curriculum }: Course,
  from: number,
  showings: readonly Showing[],
): number {
  let chance = 0;
  for (const { item, probability } of showings) {
    const level = levels[curriculum.itemNumbers.get(item) as number];
    if (Math.abs(level - levels[from]) >= jumpLevels) chance += probability;
  }
  return chance;
}

/** A request's goal and allowed items, by number. A name that the catalog lacks is refused. */
export function numberRequest(
  { curriculum }: Course,
  request: { goal?: readonly string[]; allowed?: readonly string[] },
): Pick<LearnerState, "goal" | "allowed"> {
  if (!request.goal && !request.allowed) return {};
  const { goal, allowed } = describeLearner(curriculum, request);
  return { goal, allowed };
}
