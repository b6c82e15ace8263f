import { readNumbers } from "./numbers.ts";
import { anyNumber, share, words, yesOrNo } from "./rules.ts";
import { rowsWhere, type Table } from "./table.ts";
import { counted } from "./wording.ts";

const outcomeWords = {
  ...yesOrNo,
  correct: 1,
  incorrect: 0,
  right: 1,
  wrong: 0,
  pass: 1,
  fail: 0,
  passed: 1,
  failed: 0,
};

/** Each row's outcome from 0 to 1: `correct` or, where that is empty, its share of the `score`. */
export async function readOutcomes(table: Table): Promise<Float32Array> {
  const outcome = table.has("correct")
    ? new Float32Array(
        await readNumbers(table, "correct", {
          expected: "1 or 0, true or false, or partial credit between 0 and 1",
          remedy: `Correct the cell or leave it empty. If the column holds points, pass --map score=${table.nameOf("correct")} and --score-max; if the value means "not assessed", pass it to --missing`,
          ...share,
          parse: words({ ...outcomeWords, ...table.layout.preset?.outcomes }),
        }),
      )
    : new Float32Array(table.length).fill(Number.NaN);
  if (table.has("score") && outcome.some(Number.isNaN)) await fillFromScores(table, outcome);
  return outcome;
}

/** The scale is never guessed: 18 may be out of 20, or out of 100. */
async function fillFromScores(table: Table, outcome: Float32Array): Promise<void> {
  const { options, notice } = table.source;
  const scores = await readNumbers(table, "score", { ...anyNumber, parse: words(outcomeWords) });
  const maxima = table.has("max_score")
    ? await readNumbers(table, "max_score", anyNumber)
    : undefined;
  const ownMaximum = (row: number): boolean => maxima !== undefined && !Number.isNaN(maxima[row]);
  const maximum = (row: number): number =>
    maxima && ownMaximum(row) ? maxima[row] : (options.scoreMax ?? 1);
  const wanted = (row: number): boolean => Number.isNaN(outcome[row]) && !Number.isNaN(scores[row]);

  const bad = rowsWhere(
    table.length,
    (row) => wanted(row) && !(scores[row] >= 0 && scores[row] <= maximum(row)),
  );
  if (bad.length > 0) {
    const unstated = !ownMaximum(bad[0]) && options.scoreMax === undefined && scores[bad[0]] > 1;
    const remedy = unstated
      ? "Give the highest possible score, as in --score-max 100, or a max_score column"
      : 'Correct the cell or its maximum; if the value means "not assessed", pass it to --missing';
    throw await table.unexpected(bad, "score", `a score from 0 to ${maximum(bad[0])}`, remedy);
  }
  if (options.scoreMax !== undefined && options.scoreMax > 1 && !maxima) {
    const percentages = await table.source.database.texts(
      `select '' from ${table.rows} where contains(${table.cell("score").sql}::varchar, '%') limit 1`,
    );
    if (percentages.length > 0)
      throw await table.error(
        [0],
        "score",
        "scores with a % sign already state their scale",
        "Leave out --score-max",
      );
  }
  let filled = 0;
  for (let row = 0; row < table.length; row++) {
    if (!wanted(row)) continue;
    outcome[row] = scores[row] / maximum(row); // An item worth no points assesses nothing: 0 / 0.
    filled++;
  }
  if (filled > 0 && table.has("correct") && !table.layout.preset)
    notice(`The score is the outcome in ${counted(filled, "row")} with no "correct".`);
}
