import { type Columns, LogError, OptionError, type TextColumn } from "@lp/core";
import { compareText, rowError } from "./columns.ts";

/** The most actions that a log may have. */
const actionLimit = 1000;

const wholeNumber = /^\d+(\.0*)?$/;

/**
 * The vocabulary for the action names `used`. Small whole numbers are their own indices, so that
 * 0, 1 and 3 make four actions, and `width` may declare more. Other names are sorted.
 */
export function actionVocabulary(columns: Columns, used: readonly string[], width = 0): string[] {
  const place = { file: columns.file, column: "action" };
  const count = used.reduce(
    (most, name) => Math.max(most, wholeNumber.test(name) ? Number(name) + 1 : Infinity),
    0,
  );
  if (width > 0 && count === Infinity) {
    const problem =
      "actions have names, so it is unclear which one target_0, q_0 or mask_0 is about";
    throw new LogError(place, problem, "Number the actions from 0, in the order of those columns");
  }
  if (width > 0 || count <= actionLimit) {
    return Array.from({ length: width || count }, (_, action) => String(action));
  }
  if (used.length > actionLimit) {
    const problem = `found ${used.length} different actions, and the limit is ${actionLimit}`;
    throw new LogError(place, problem, "Log the kind of choice here, and the item in content_id");
  }
  return used.toSorted((a, b) => (count < Infinity ? Number(a) - Number(b) : compareText(a, b)));
}

/** Each row's index in `actions`, or −1 where it has no action. An unknown action is refused. */
export function indexActions(
  columns: Columns,
  { codes, values }: TextColumn,
  actions: readonly string[],
): Int32Array {
  const indexOf = new Map(actions.map((name, index) => [name, index]));
  if (indexOf.size < actions.length) {
    throw new OptionError(`actions must all differ; got ${JSON.stringify(actions)}.`);
  }
  const indices = values.map(
    (name) =>
      indexOf.get(name) ?? (wholeNumber.test(name) ? indexOf.get(String(Number(name))) : undefined),
  );
  return codes.map((code, row) => {
    const index = code < 0 ? -1 : indices[code];
    if (index !== undefined) return index;
    const known = `${actions.slice(0, 20).join(", ")}${actions.length > 20 ? ", …" : ""}`;
    const problem = `${JSON.stringify(values[code])} is not one of the ${actions.length} actions`;
    throw rowError(columns, row, "action", problem, `Use one of: ${known}`);
  });
}
