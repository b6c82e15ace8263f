import type { DecisionColumns, TextColumn } from "@lp/core";
import { readActions } from "./actions.ts";
import { familyOf } from "./layout.ts";
import { readMatrix, readNumbers } from "./numbers.ts";
import { flag, probability, propensity, requiredNumber } from "./rules.ts";
import { rowsWhere, type Table } from "./table.ts";
import { readIds } from "./text.ts";
import { shown, span } from "./wording.ts";

export async function readDecisions(table: Table): Promise<DecisionColumns> {
  const [states, targets, values] = ["state", "target", "q"].map((family) =>
    familyOf(table.layout, family),
  );
  const action = await readActions(table);
  const blank = rowsWhere(table.length, (row) => action.codes[row] < 0);
  if (blank.length > 0)
    throw await table.unexpected(
      blank,
      "action",
      "an action",
      "Give every row the action that was taken",
    );
  if (table.layout.fields.get("student_id")?.includes("@row")) {
    table.source.notice(
      "Each row counts as a learner. If a learner has several rows, intervals will be too narrow.",
    );
  }
  return {
    ...table.origin(),
    learner: await readIds(table, "student_id"),
    action,
    reward: await readNumbers(table, "reward", requiredNumber),
    episode: table.has("episode") ? await readIds(table, "episode") : undefined,
    step: table.has("step") ? await readNumbers(table, "step", requiredNumber) : undefined,
    propensity: await readPropensities(table, action),
    terminal: table.has("terminal")
      ? new Uint8Array(await readNumbers(table, "terminal", flag))
      : undefined,
    stateSize: states.length,
    state: await readMatrix(table, states, requiredNumber),
    mask: await readMask(table),
    targetProbs: targets.length > 0 ? await readPolicy(table, targets) : undefined,
    q: values.length > 0 ? await readMatrix(table, values, requiredNumber) : undefined,
  };
}

/** Which actions each row had open, `[rows, actions]`, if the table says. */
export async function readMask(table: Table): Promise<Uint8Array | undefined> {
  const fields = familyOf(table.layout, "mask");
  const width = fields.length;
  if (width === 0) return undefined;
  const mask = new Uint8Array(await readMatrix(table, fields, flag));
  const closed = rowsWhere(
    table.length,
    (row) => !mask.subarray(row * width, (row + 1) * width).includes(1),
  );
  if (closed.length === 0) return mask;
  const remedy = "Give 1 to each action that is available, or remove the row";
  throw await table.error(closed, fields[0], `${span(fields)} are all 0`, remedy);
}

/** A probability for each action. Rounding for export may leave their sum a little off. */
async function readPolicy(table: Table, fields: readonly string[]): Promise<Float64Array> {
  const matrix = await readMatrix(table, fields, probability);
  function sumAt(row: number): number {
    let sum = 0;
    for (let action = 0; action < fields.length; action++)
      sum += matrix[row * fields.length + action];
    return sum;
  }
  const bad = rowsWhere(table.length, (row) => Math.abs(sumAt(row) - 1) > 0.02);
  if (bad.length === 0) return matrix;
  const problem = `${span(fields)} add up to ${Number(sumAt(bad[0]).toPrecision(4))}, not 1`;
  throw await table.error(bad, fields[0], problem, "Give the policy's probability of every action");
}

/** From `propensity`, or from the logging policy's probability of every action, `propensity_0…`. */
async function readPropensities(
  table: Table,
  action: TextColumn,
): Promise<Float64Array | undefined> {
  if (table.has("propensity")) {
    const values = await readNumbers(table, "propensity", propensity);
    const blank = rowsWhere(table.length, (row) => Number.isNaN(values[row]));
    if (blank.length === 0) return values;
    if (blank.length < table.length)
      throw await table.unexpected(blank, "propensity", propensity.expected, propensity.remedy);
    table.source.notice(`Column ${shown(table.nameOf("propensity"))} is empty.`);
  }
  const fields = familyOf(table.layout, "propensity");
  if (fields.length === 0) return undefined;
  const numbers = action.values.map((name) => (/^\d+$/.test(name) ? Number(name) : Number.NaN));
  const actionAt = (row: number): number => numbers[action.codes[row]];
  const unnumbered = rowsWhere(table.length, (row) => !(actionAt(row) < fields.length));
  if (unnumbered.length > 0) {
    const remedy = `Number the actions from 0, in the order of ${span(fields)}`;
    throw await table.unexpected(unnumbered, "action", `a number below ${fields.length}`, remedy);
  }
  const matrix = await readPolicy(table, fields);
  const values = Float64Array.from(
    table.positions,
    (_, row) => matrix[row * fields.length + actionAt(row)],
  );
  const zero = rowsWhere(table.length, (row) => values[row] === 0);
  if (zero.length === 0) return values;
  throw await table.error(
    zero,
    fields[actionAt(zero[0])],
    "the action that was taken has a propensity of 0",
    "Log the probabilities that the policy really used, or leave these columns out to have them estimated",
  );
}
