import { skillSeparator, type TextColumn } from "@lp/core";
import { limits } from "./options.ts";
import { cellSeparator, type Table } from "./table.ts";
import { blankMissing, readCells, recode, restoreWholeNumbers, tidy } from "./text.ts";
import { figure, shown } from "./wording.ts";

/** Each row's skills, without repeats, joined by core's separator. */
export async function readSkills(table: Table, field = "skills"): Promise<TextColumn> {
  const { options } = table.source;
  const { preset } = table.layout;
  const separator = options.skillSeparator ?? preset?.skillSeparator ?? skillSeparator;
  const cells = await readCells(table, field);
  const lists = cells.values.map((cell) =>
    cell.split(cellSeparator).flatMap((text) => split(tidy(text), separator)),
  );
  const names = [...new Set(lists.flat())];
  const crowded = lists.findIndex((list) => list.length > limits.skillsPerRow);
  if (crowded >= 0) {
    const count = `${figure(lists[crowded].length)} skills in one row`;
    throw await tooMany(table, field, cells.codes.indexOf(crowded), count, limits.skillsPerRow);
  }
  if (names.length > limits.skills)
    throw await tooMany(table, field, 0, `${figure(names.length)} different skills`, limits.skills);
  if (separator === skillSeparator && options.skillSeparator === undefined)
    await checkSeparator(table, field, cells, names);

  const missing = [...(preset?.missing ?? []), ...(options.missing ?? [])];
  const cleaned = restoreWholeNumbers(blankMissing(table, field, names, missing));
  const clean = new Map(
    names.map((name, index) => [name, cleaned[index].replaceAll(skillSeparator, ",")]),
  );
  const joined = lists.map((list) =>
    [...new Set(list.map((name) => clean.get(name)))].filter(Boolean).join(skillSeparator),
  );
  return recode(cells, joined);
}

function tooMany(
  table: Table,
  field: string,
  row: number,
  count: string,
  limit: number,
): Promise<Error> {
  const problem = `there are ${count}, and the limit is ${figure(limit)}`;
  return table.error(
    [row],
    field,
    problem,
    "Check that this is the column of skills, or group them",
  );
}

/** A list as JSON or Python writes it, or else names between separators. */
function split(text: string, separator: string | RegExp): string[] {
  if (!/^\[\s*(["'].*["']|[\d.,\s-]*)\s*\]$/s.test(text)) return text.split(separator).map(tidy);
  const items = text.slice(1, -1).matchAll(/"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^,\s]+)/g);
  return [...items].map(([, double, single, bare]) =>
    tidy(bare ?? (double ?? single).replace(/\\(["'\\/])/g, "$1")),
  );
}

/** "add,sub" may be one skill or two. It is doubtful where "add" and "sub" also stand alone. */
async function checkSeparator(
  table: Table,
  field: string,
  cells: TextColumn,
  names: readonly string[],
): Promise<void> {
  if (cells.values.some((cell) => cell.includes(skillSeparator))) return;
  const alone = new Set(names);
  const isSkill = (piece: string): boolean =>
    alone.has(piece.trim()) || /^\s*[1-9]\d*$/.test(piece);
  for (const other of ["|", "~~", ","]) {
    const holders = names.filter((name) => name.includes(other));
    const doubtful = holders.find((name) => name.split(other).every(isSkill));
    const suspect = doubtful ?? (other === "," ? undefined : holders[0]);
    if (suspect === undefined) continue;
    const option = `--skill-separator "${other}"`;
    // In a graph a cell is one skill as a rule, so only a column of skills is in real doubt.
    if (doubtful === undefined || field !== "skills") {
      return table.source.notice(`${shown(suspect)} is read as one skill; ${option} splits it.`);
    }
    const row = cells.codes.indexOf(cells.values.findIndex((cell) => tidy(cell).includes(suspect)));
    const remedy = `If it does, pass ${option}; if it is one skill, --skill-separator ";"`;
    throw await table.error(
      [Math.max(row, 0)],
      field,
      `${shown(suspect)} may list several skills`,
      remedy,
    );
  }
}
