import type { CatalogItem } from "@lp/core";
import { compareText, splitSkills } from "../columns.ts";
import { withFixedLayout } from "./ability.ts";
import { type EventKind, eventKinds, kindOfWord, kinds, middleLevel } from "./actions.ts";
import { type EncodedItem, type EncodedSkill, type EventEncoding, lastOrder } from "./encoding.ts";
import { buildShelf, inShelfOrder, type Shelf } from "./shelf.ts";

export interface Skill extends EncodedSkill {
  /** The place in the encoding's `skills`; beyond its end for one met since. */
  index: number;
  /** How many of the encoding's items have this skill. */
  items: number;
}

export interface Item extends Omit<EncodedItem, "skills" | "kinds"> {
  index: number;
  skills: Skill[];
  /** The most specific of `skills`, which says whether the item is new or a review. */
  topic: Skill;
  level: number;
  /** One bit for each kind of event in which it can be presented. */
  kinds: number;
}

export interface EventType {
  kind: number;
  meanOutcome: number;
  medianSeconds: number;
  capSeconds: number;
}

/** An item with no skill is a skill of its own. No name in a log can hold the separator. */
export function skillsOrSelf(id: string, skills: readonly string[]): string[] {
  return skills.length > 0 ? [...new Set(skills)].sort(compareText) : [`;${id}`];
}

/** The kinds of event for an item that no log has shown, going by its type in the catalog. */
export function kindsOfType(type = ""): EventKind[] {
  const kind = kindOfWord(type) ?? "attempt";
  return eventKinds.indexOf(kind) < kinds.hint ? [kind] : [];
}

/** An encoding, indexed for use. It also places the items and skills that the encoding lacks. */
export class Inventory {
  readonly encoding: EventEncoding;
  /** The items that can be served. */
  readonly items: Item[];
  readonly timeCaps: Map<string, number>;
  private readonly skills = new Map<string, Skill>();
  private readonly known = new Map<string, Item>();
  private readonly strangers = new Map<string, Item>();
  private readonly types = new Map<string, EventType>();
  private readonly shelves = new Map<string | undefined, Shelf>();
  private readonly courses: Set<string | undefined>;
  private sorted?: Item[];
  private itemCount = 0;

  /** With a `catalog`, its items are the ones to serve, whether or not the encoding has them. */
  constructor(encoding: EventEncoding, catalog?: readonly CatalogItem[]) {
    this.encoding = { ...encoding, ability: withFixedLayout(encoding.ability) };
    for (const [index, skill] of encoding.skills.entries()) {
      this.skills.set(skill.id, { ...skill, index, items: 0 });
    }
    for (const item of encoding.items) for (const id of item.skills) this.skill(id).items++;
    for (const item of encoding.items) this.known.set(item.id, this.index(item));
    for (const item of catalog ?? []) {
      if (this.known.has(item.id)) continue;
      this.known.set(item.id, this.place(item, kindsOfType(item.type)));
    }
    const listed = catalog && new Set(catalog.map(({ id }) => id));
    this.items = [...this.known.values()].filter(({ id }) => listed?.has(id) ?? true);
    this.courses = new Set(encoding.items.flatMap((item) => item.courses));
    this.timeCaps = new Map(encoding.timeCaps.map((cap) => [cap.contentType, cap.seconds]));
    for (const { name, kind, meanOutcome, medianSeconds } of encoding.eventTypes) {
      const capSeconds = this.timeCaps.get(name) ?? Infinity;
      this.types.set(name, {
        kind: eventKinds.indexOf(kind),
        meanOutcome,
        medianSeconds,
        capSeconds,
      });
    }
  }

  /** A known item keeps its known skills. Any other is placed by `skills`, joined by `;`. */
  item(id: string, skills = ""): Item {
    const known = this.known.get(id);
    if (known) return known;
    const key = JSON.stringify([id, skills]);
    const item = this.strangers.get(key) ?? this.place({ id, skills: splitSkills(skills) }, []);
    this.strangers.set(key, item);
    return item;
  }

  eventType(name = ""): EventType {
    return (
      this.types.get(name) ?? {
        kind: eventKinds.indexOf(kindOfWord(name) ?? "attempt"),
        meanOutcome: Number.NaN,
        medianSeconds: 0,
        capSeconds: Infinity,
      }
    );
  }

  /** The items that suit `course`, or those that are `allowed`; of either, only the open ones. */
  shelf(course?: string, allowed?: Iterable<string>, isOpen?: (id: string) => boolean): Shelf {
    const key = course !== undefined && this.courses.has(course) ? course : undefined;
    const isWhole = !allowed && !isOpen;
    const cached = isWhole && this.shelves.get(key);
    if (cached) return cached;
    // A caller who lists the items knows better than the log which of them suit the course.
    const ids = allowed && new Set(allowed);
    const suits = ({ id, courses }: Item): boolean =>
      ids ? ids.has(id) : key === undefined || courses.length === 0 || courses.includes(key);
    this.sorted ??= inShelfOrder(this.items);
    const shelf = buildShelf(
      this.sorted.filter((item) => suits(item) && (isOpen?.(item.id) ?? true)),
    );
    if (isWhole) this.shelves.set(key, shelf);
    return shelf;
  }

  private skill(id: string): Skill {
    const index = this.skills.size;
    const skill = this.skills.get(id) ?? { id, difficulty: 0, order: lastOrder, index, items: 0 };
    this.skills.set(id, skill);
    return skill;
  }

  private place({ id, skills, type, difficulty }: CatalogItem, kinds: EventKind[]): Item {
    const { mean, catalogMean, catalogSlope } = this.encoding.difficulty;
    const names = skillsOrSelf(id, skills);
    const topic = topicOf(names.map((name) => this.skill(name)));
    const stated = catalogSlope * ((difficulty ?? catalogMean) - catalogMean);
    const guess = mean + topic.difficulty + stated;
    const unseen = { courses: [], count: 0, order: lastOrder };
    return this.index({ id, skills: names, type, difficulty: guess, kinds, ...unseen });
  }

  private index(item: EncodedItem): Item {
    const { mean, levelWidth } = this.encoding.difficulty;
    const steps = Math.round((item.difficulty - mean) / levelWidth);
    const skills = item.skills.map((id) => this.skill(id));
    return {
      id: item.id,
      index: this.itemCount++,
      type: item.type,
      skills,
      topic: topicOf(skills),
      difficulty: item.difficulty,
      level: middleLevel + Math.max(-middleLevel, Math.min(middleLevel, steps)),
      kinds: item.kinds.reduce((bits, kind) => bits | (1 << eventKinds.indexOf(kind)), 0),
      courses: item.courses,
      count: item.count,
      order: item.order,
    };
  }
}

/** The skill with the fewest items, since a tag that most items carry says little. */
function topicOf(skills: readonly Skill[]): Skill {
  return skills.reduce((best, skill) => (skill.items < best.items ? skill : best));
}
