import { type CatalogItem, checkNumber, type Prerequisite } from "@lp/core";
import { type EventLog, splitSkills } from "@lp/encoding";

/** The skill of items that name none, unless the prerequisite graph names the item itself. */
const generalSkill = "general";

/** An item, as the models see it: the vector z of eq. 5. */
export interface Resource {
  id: string;
  title?: string;
  /** Numbers in {@link ResourceTable.skills}. */
  skills: number[];
  /** A number in {@link ResourceTable.types}, or −1. */
  type: number;
  /** The catalog's difficulty, on the platform's own scale. */
  stated?: number;
  /** The difficulty b of item response theory, in logits, with the variance of that estimate. */
  difficulty: number;
  variance: number;
  /** How many answers to it the training log had. */
  answers: number;
}

/** Everything that can be taught, as plain data. */
export interface ResourceTable {
  resources: Resource[];
  skills: string[];
  /** For each skill, its prerequisites. */
  prerequisites: number[][];
  /** Commonest first. */
  types: string[];
}

/** What is known of the course apart from the log. */
export interface Course {
  catalog?: readonly CatalogItem[];
  prerequisites?: readonly Prerequisite[];
}

/** More kinds of resource than this are too many to learn an effect for each. */
export const maxTypes = 6;

/**
 * The catalog's items, then the others that the log shows. Where the catalog gives no skills or
 * type, an item has all the skills that it was ever logged with, and its event type if that never varied.
 */
export function listItems(
  log: EventLog,
  { catalog = [], prerequisites = [] }: Course,
): CatalogItem[] {
  const tags = log.item.values.map(() => new Set<number>());
  const shown = new Uint8Array(tags.length);
  const types = new Int32Array(tags.length);
  log.item.codes.forEach((item, row) => {
    if (item < 0) return;
    const type = log.eventType?.codes[row] ?? -1;
    types[item] = !shown[item] || types[item] === type ? type : -1;
    shown[item] = 1;
    if (log.skills && log.skills.codes[row] >= 0) tags[item].add(log.skills.codes[row]);
  });
  const items = new Map(catalog.map((item) => [item.id, item]));
  log.item.values.forEach((id, item) => {
    if (!shown[item]) return;
    const listed = items.get(id);
    const logged = [...tags[item]].flatMap((code) => splitSkills(log.skills?.values[code] ?? ""));
    items.set(id, {
      ...listed,
      id,
      skills: listed?.skills.length ? listed.skills : logged,
      type: listed?.type ?? log.eventType?.values[types[item]],
    });
  });
  const nodes = new Set(prerequisites.flatMap((link) => [link.prerequisite, link.skill]));
  return [...items.values()].map((item) =>
    item.skills.length === 0 && nodes.has(item.id) ? { ...item, skills: [item.id] } : item,
  );
}

/** Numbers the items, their skills and their types. Difficulties are left to be fitted. */
export function buildResources(
  items: readonly CatalogItem[],
  links: readonly Prerequisite[] = [],
): ResourceTable {
  const counts = new Map<string, number>();
  for (const { type } of items) if (type) counts.set(type, (counts.get(type) ?? 0) + 1);
  const types = [...counts].sort((a, b) => b[1] - a[1]).map(([type]) => type);
  const table: ResourceTable = { resources: [], skills: [], prerequisites: [], types };
  const numberOf = skillNumbering(table);
  table.resources = items.map((item) => describe(item, types, numberOf));
  const taught = table.skills.length;
  for (const link of links) {
    const [before, after] = [numberOf(link.prerequisite), numberOf(link.skill)];
    // Nothing can be known of a skill that no item teaches, so it holds no other back.
    if (before === after || before >= taught) continue;
    if (!table.prerequisites[after].includes(before)) table.prerequisites[after].push(before);
  }
  return table;
}

/** Describes one item. `numberOf` may return −1 to leave a skill out. */
export function describe(
  item: CatalogItem,
  types: readonly string[],
  numberOf: (skill: string) => number,
): Resource {
  const names = item.skills.length > 0 ? [...new Set(item.skills)] : [generalSkill];
  const type = item.type === undefined ? -1 : types.indexOf(item.type);
  if (item.difficulty !== undefined) {
    checkNumber(`The difficulty of ${JSON.stringify(item.id)}`, item.difficulty);
  }
  return {
    id: item.id,
    title: item.title,
    skills: names.map(numberOf).filter((skill) => skill >= 0),
    type: type < maxTypes ? type : -1,
    stated: item.difficulty,
    difficulty: 0,
    variance: 1,
    answers: 0,
  };
}

/** A function from a skill's name to its number, which adds new skills to `table`. */
export function skillNumbering(table: ResourceTable): (skill: string) => number {
  const numbers = new Map(table.skills.map((skill, number) => [skill, number]));
  return (skill) => {
    if (!numbers.has(skill)) {
      numbers.set(skill, table.skills.push(skill) - 1);
      table.prerequisites.push([]);
    }
    return numbers.get(skill) as number;
  };
}
