import { LogError, type TextColumn } from "@lp/core";
import { limits } from "./options.ts";
import type { Table } from "./table.ts";
import { readIds } from "./text.ts";
import { figure } from "./wording.ts";

export async function readActions(table: Table): Promise<TextColumn> {
  const actions = await readIds(table, "action");
  checkActionCount(table, "action", actions.values.length);
  return actions;
}

export function checkActionCount(table: Table, field: string, count: number): void {
  if (count <= limits.actions) return;
  const place = { file: table.source.reading.path, column: table.nameOf(field) };
  const problem = `there are ${figure(count)} actions, and the limit is ${figure(limits.actions)}`;
  throw new LogError(place, problem, "Log the kind of choice that was made, and not the item");
}
