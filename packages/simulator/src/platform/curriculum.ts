import { type CatalogItem, OptionError, type Prerequisite, type Random } from "@lp/core";

export interface Skill {
  id: string;
  course: string;
  /** Indexes of other skills. */
  prerequisites: number[];
}

/** An item as it really is, beside what the catalog says of it. */
export interface Item {
  listing: CatalogItem;
  /** Indexes of the skills that it teaches; the first is its main one. */
  skills: number[];
  /** Its rank by difficulty within its main skill, as the platform's authors meant it. */
  level: number;
  /** In logits. */
  difficulty: number;
  discrimination: number;
  /** How well it teaches; about 1. */
  quality: number;
  /** The typical time that it takes. */
  seconds: number;
}

/** What is taught, and how learners take to it. */
export interface Curriculum {
  skills: readonly Skill[];
  items: readonly Item[];
  /**
   * An `exercise` is one question, and a learner who is stuck asks for hints. A `resource` ends in
   * a five-question test and a rating, and a learner who is stuck abandons it.
   */
  kind: "exercise" | "resource";
  /** The gain in logits from an item at the edge of ability, with nothing in its way. */
  peakGain: number;
  /** The log odds that a content learner leaves after the first item. */
  leaving: number;
  /** With `false`, nothing that is shown changes how a learner answers, learns or leaves. */
  choicesMatter: boolean;
  /** Draws a new learner's ability in each skill, in logits. */
  drawAbilities(random: Random): Float64Array;
  /** An item's index. */
  indexOf(item: string): number;
}

export function itemFinder(items: readonly Item[]): Curriculum["indexOf"] {
  const indexes = new Map(items.map((item, index) => [item.listing.id, index]));
  return (item) => {
    const index = indexes.get(item);
    if (index !== undefined) return index;
    throw new OptionError(
      `The simulated platform has no item ${JSON.stringify(item)}. Choose one from its catalog.`,
    );
  };
}

export function prerequisitesOf(skills: readonly Skill[]): Prerequisite[] {
  return skills.flatMap(({ id, prerequisites }) =>
    prerequisites.map((index) => ({ prerequisite: skills[index].id, skill: id })),
  );
}
