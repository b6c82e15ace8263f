import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { LogError, type TextColumn } from "@lp/core";
import { layOut } from "./layout.ts";
import { answerKeyFile } from "./presets.ts";
import { answerKeySchema } from "./schemas.ts";
import { readSkills } from "./skills.ts";
import { openSource } from "./source.ts";
import { Table } from "./table.ts";
import { readIds, readText, recode, textAt } from "./text.ts";
import { counted } from "./wording.ts";

/** Marks a log of chosen answers against the answer key beside it, which also gives the skills. */
export async function markAnswers(
  table: Table,
  item: TextColumn,
): Promise<{ outcome: Float32Array; skills?: TextColumn }> {
  const { database, parts, notice } = table.source;
  const folder = dirname(parts[0].files[0].name);
  const path = [".", "..", "../contents", "../EdNet-Contents/contents"]
    .map((place) => join(folder, place, answerKeyFile))
    .find(existsSync);
  if (path === undefined) {
    const remedy = `Put ${answerKeyFile} in ${folder} or in the folder above it`;
    throw new LogError(
      { file: table.source.reading.path },
      "the log has answers but not whether they were right",
      remedy,
    );
  }
  const source = await openSource(database, path, [answerKeySchema], {
    missing: table.layout.preset?.missing,
  });
  const key = await Table.load(source, layOut(source, answerKeySchema));
  const questions = await readIds(key, "question_id");
  const rightAnswers = await readText(key, "correct_answer");
  const tags = key.has("tags") ? await readSkills(key, "tags") : undefined;
  const rowOf = new Map(Array.from(questions.codes, (_, row) => [textAt(questions, row), row]));
  const keyRows = item.values.map((id) => rowOf.get(id) ?? -1);

  const answers = await readText(table, "answer");
  const given = answers.values.map((answer) => answer.toLowerCase());
  const right = keyRows.map((row) => textAt(rightAnswers, row)?.toLowerCase());
  const outcome = new Float32Array(table.length);
  let unmarked = 0;
  for (let row = 0; row < table.length; row++) {
    const expected = right[item.codes[row]];
    if (expected === undefined) unmarked++;
    outcome[row] =
      expected === undefined ? Number.NaN : Number(given[answers.codes[row]] === expected);
  }
  if (unmarked > 0)
    notice(`${path} lacks the question of ${counted(unmarked, "row")}, which so have no outcome.`);
  const skills =
    tags &&
    recode(
      { ...item, codes: item.codes.slice() },
      keyRows.map((row) => textAt(tags, row) ?? ""),
    );
  return { outcome, skills };
}
