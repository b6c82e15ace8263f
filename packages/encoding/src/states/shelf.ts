import { compareText } from "../columns.ts";
import { kinds, levelCount } from "./actions.ts";
import type { Item, Skill } from "./inventory.ts";

/** The items on offer for one skill. */
export interface Bay {
  skill: Skill;
  /** In the order in which learners usually meet them. */
  items: Item[];
  /** One bit for each level that has an item to attempt. */
  levels: number;
  /** The summed popularity of the items to attempt at each level, then of each kind of scaffold. */
  popularity: number[];
  /** The bay's place on its shelf. */
  place: number;
}

/** A set of items on offer, arranged so that a mask takes constant time. */
export interface Shelf {
  /** In the order in which learners usually meet the skills. */
  bays: Map<Skill, Bay>;
  /** For each level, how many skills have an item to attempt at it. */
  skillsAtLevel: Int32Array;
  /** One bit for each kind of event that some item allows. */
  kinds: number;
}

/** An item that was never shown still has a chance. */
export function popularityOf(item: Item): number {
  return item.count + 1;
}

/** Skill by skill, in the order in which learners usually meet the skills and their items. */
export function inShelfOrder(items: readonly Item[]): Item[] {
  const sooner = (a: Item | Skill, b: Item | Skill): number =>
    a.order - b.order || compareText(a.id, b.id);
  return items.toSorted((a, b) => sooner(a.topic, b.topic) || sooner(a, b));
}

/** Arranges items that are {@link inShelfOrder}. */
export function buildShelf(items: readonly Item[]): Shelf {
  const shelf: Shelf = { bays: new Map(), skillsAtLevel: new Int32Array(levelCount), kinds: 0 };
  let bay: Bay | undefined;
  for (const item of items) {
    if (bay?.skill !== item.topic) {
      const popularity = new Array<number>(levelCount + kinds.instruction).fill(0);
      bay = { skill: item.topic, items: [], levels: 0, popularity, place: shelf.bays.size };
      shelf.bays.set(item.topic, bay);
    }
    shelf.kinds |= item.kinds;
    bay.items.push(item);
    for (let kind = kinds.hinted; kind <= kinds.instruction; kind++) {
      if (item.kinds & (1 << kind)) bay.popularity[levelCount + kind - 1] += popularityOf(item);
    }
    if (item.kinds & (1 << kinds.attempt)) {
      if (bay.popularity[item.level] === 0) shelf.skillsAtLevel[item.level]++;
      bay.popularity[item.level] += popularityOf(item);
      bay.levels |= 1 << item.level;
    }
  }
  return shelf;
}
