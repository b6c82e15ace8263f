import {
  type CatalogItem,
  LogError,
  type Prerequisite,
  skillSeparator,
  type TextColumn,
} from "@lp/core";
import { Database } from "./database.ts";
import { readMask } from "./decisions.ts";
import { familyOf, layOut } from "./layout.ts";
import { noticeDropped } from "./log.ts";
import { readMatrix, readNumbers } from "./numbers.ts";
import type { ReadOptions } from "./options.ts";
import { anyNumber, type NumberRule, requiredNumber, words } from "./rules.ts";
import { catalogSchema, graphSchema, type Schema, stateSchema } from "./schemas.ts";
import { readSkills } from "./skills.ts";
import { openSource } from "./source.ts";
import { rowsWhere, Table } from "./table.ts";
import { readIds, readKinds, readText, textAt } from "./text.ts";
import { counted, shown, span } from "./wording.ts";

/** States to decide in, as a file gives them. */
export interface States {
  rows: number;
  stateSize: number;
  /** `[rows, stateSize]` */
  state: Float64Array;
  /** `[rows, actions]`, from the columns `mask_0…`: 1 where the action is available. */
  mask?: Uint8Array;
}

/** How to read a table of states. */
export interface StatesOptions extends ReadOptions {
  /** Whether the table may have no `state_0`, as for a policy that was trained with no features. */
  stateless?: boolean;
  /** How many actions the policy has, and so how many columns any mask must have. */
  actions?: number;
}

/** Reads the columns `state_0…` and, if the file has them, `mask_0…`. */
export function readStates(path: string, options: StatesOptions = {}): Promise<States> {
  const schema = options.stateless ? { ...stateSchema, required: [] } : stateSchema;
  return readTable(path, schema, options, async (table) => {
    // Answers are matched to states by their place, so no row before the last may go missing.
    const gap = table.positions.findIndex((position, row) => position !== row + 1);
    if (gap >= 0) {
      const place = { file: path, row: gap + 1 };
      throw new LogError(place, "the row has no state", "Fill it in, or remove it");
    }
    const [features, masks] = ["state", "mask"].map((family) => familyOf(table.layout, family));
    if (masks.length > 0 && masks.length !== (options.actions ?? masks.length)) {
      const problem = `there are ${span(masks)}, but the policy has ${options.actions} actions`;
      throw new LogError({ file: path }, problem, "Give a column for every action, or none");
    }
    return {
      rows: table.length,
      stateSize: features.length,
      state: await readMatrix(table, features, requiredNumber),
      mask: await readMask(table),
    };
  });
}

const difficulty: NumberRule = {
  ...anyNumber,
  expected: "a number, or easy, medium or hard",
  parse: words({ easy: 1, medium: 2, hard: 3 }),
};

/** Reads a catalog. An item on several rows has the skills of them all, and must agree otherwise. */
export function readCatalog(path: string, options: ReadOptions = {}): Promise<CatalogItem[]> {
  return readTable(path, catalogSchema, options, async (table) => {
    const ids = await readIds(table, "content_id");
    await requireText(table, "content_id", ids);
    const skills = await readSkills(table);
    const types = table.has("type") ? await readKinds(table, "type") : undefined;
    const titles = table.has("title") ? await readText(table, "title") : undefined;
    const difficulties = table.has("difficulty")
      ? await readNumbers(table, "difficulty", difficulty)
      : undefined;

    const items: CatalogItem[] = ids.values.map((id) => ({ id, skills: [] }));
    for (const [row, code] of ids.codes.entries()) {
      const item = items[code];
      item.skills = [...new Set([...item.skills, ...skillsAt(skills, row)])];
      const details = {
        difficulty: difficulties?.[row],
        type: types && textAt(types, row),
        title: titles && textAt(titles, row),
      };
      for (const field of ["difficulty", "type", "title"] as const) {
        const value = details[field];
        if (value === undefined || Number.isNaN(value)) continue;
        if ((item[field] ?? value) !== value) {
          const expected = `${shown(String(item[field]))}, as an earlier row gives item ${shown(item.id)}`;
          throw await table.unexpected([row], field, expected, "Keep one row for each item");
        }
        Object.assign(item, { [field]: value });
      }
    }
    table.countDropped("repeats an item, and adds its skills to it", table.length - items.length);
    return items;
  });
}

/** Reads the links of a prerequisite graph. Either cell may list several skills. */
export function readPrerequisites(
  path: string,
  options: ReadOptions = {},
): Promise<Prerequisite[]> {
  return readTable(path, graphSchema, options, async (table) => {
    const before = await readSkills(table, "prerequisite");
    const after = await readSkills(table, "skill");
    await requireText(table, "skill", after);
    const roots = rowsWhere(table.length, (row) => before.codes[row] < 0).length;
    if (roots > 0) table.source.notice(`A skill has no prerequisite in ${counted(roots, "row")}.`);
    return [...after.codes.keys()].flatMap((row) =>
      skillsAt(after, row).flatMap((skill) =>
        skillsAt(before, row).map((prerequisite) => ({ prerequisite, skill })),
      ),
    );
  });
}

function readTable<Result>(
  path: string,
  schema: Schema,
  options: ReadOptions,
  read: (table: Table) => Promise<Result>,
): Promise<Result> {
  return Database.use(options, async (database) => {
    const source = await openSource(database, path, [schema], options);
    const result = await read(await Table.load(source, layOut(source, schema)));
    noticeDropped(source);
    return result;
  });
}

function skillsAt(skills: TextColumn, row: number): string[] {
  return textAt(skills, row)?.split(skillSeparator) ?? [];
}

async function requireText(table: Table, field: string, { codes }: TextColumn): Promise<void> {
  const blank = rowsWhere(table.length, (row) => codes[row] < 0);
  if (blank.length > 0)
    throw await table.unexpected(blank, field, "a name", "Fill it in, or remove the row");
}
