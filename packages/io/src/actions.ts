import { LogError, type LogPlace, type TextColumn } from "@lp/core";
import { familyOf, type Layout } from "./layout.ts";
import { limits } from "./options.ts";
import type { Table } from "./table.ts";
import { readIds } from "./text.ts";
import { figure, span } from "./wording.ts";

export async function readActions(table: Table): Promise<TextColumn> {
  const actions = await readIds(table, "action");
  checkActionCount(
    { file: table.source.reading.path, column: table.nameOf("action") },
    actions.values.length,
  );
  return actions;
}

/** Checks, before any row is read, the families that have a column for each action. */
export function checkActionColumns(file: string, layout: Layout): void {
  const [first, ...others] = ["target", "q", "propensity", "mask"]
    .map((family) => familyOf(layout, family))
    .filter((members) => members.length > 0);
  if (!first) return;
  checkActionCount({ file, column: first.at(-1) }, first.length);
  const other = others.find((members) => members.length !== first.length);
  if (!other) return;
  throw new LogError(
    { file },
    `there are ${span(first)}, but ${span(other)}`,
    "Give each of them one column for every action",
  );
}

function checkActionCount(place: LogPlace, count: number): void {
  if (count <= limits.actions) return;
  const problem = `there are ${figure(count)} actions, and the limit is ${figure(limits.actions)}`;
  throw new LogError(place, problem, "Log the kind of choice that was made, and not the item");
}
