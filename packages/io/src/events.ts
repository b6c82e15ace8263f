import type { EventColumns, TextColumn } from "@lp/core";
import { readActions } from "./actions.ts";
import { markAnswers } from "./answer-key.ts";
import { readNumbers } from "./numbers.ts";
import { readOutcomes } from "./outcomes.ts";
import { columnName } from "./rows.ts";
import {
  anyNumber,
  type NumberRule,
  parseDuration,
  propensity,
  requiredNumber,
  share,
  words,
  yesOrNo,
} from "./rules.ts";
import { readSkills } from "./skills.ts";
import { cellSeparator, type Table } from "./table.ts";
import { readCells, readIds, readKinds, recode, tidy } from "./text.ts";
import { readTimes } from "./times.ts";
import { counted, shown } from "./wording.ts";

const count: NumberRule = { ...anyNumber, parse: words(yesOrNo) };
const duration: NumberRule = {
  ...anyNumber,
  expected: "seconds, or a duration such as PT1M30S or 0:01:30",
  parse: parseDuration,
};
const completion: NumberRule = {
  expected: "true or false, or a share from 0 to 1",
  remedy: "Write a percentage with its % sign, or divide it by 100",
  ...share,
  parse: words(yesOrNo),
};

export async function readEvents(table: Table): Promise<EventColumns> {
  if (table.has("order")) await putInOrder(table);
  const { notice } = table.source;

  /** A column with no value in it is as good as absent. */
  async function optional<Column extends TextColumn | Float32Array | Float64Array>(
    field: string,
    read: (table: Table, field: string) => Promise<Column>,
  ): Promise<Column | undefined> {
    if (!table.has(field)) return undefined;
    const column = await read(table, field);
    if ("codes" in column ? column.values.length > 0 : column.some(Number.isFinite)) return column;
    notice(`Column ${shown(table.nameOf(field))} is empty.`);
    return undefined;
  }
  const single = (rule: NumberRule) => async (_: Table, field: string) =>
    new Float32Array(await readNumbers(table, field, rule));

  const item = await readIds(table, "content_id");
  const marked =
    table.has("correct") || table.has("score")
      ? { outcome: await readOutcomes(table) }
      : await markAnswers(table, item);
  const events: EventColumns = {
    ...table.origin(),
    learner: await readIds(table, "student_id"),
    item,
    outcome: marked.outcome,
    time: await optional("timestamp", readTimes),
    skills: (await optional("skills", readSkills)) ?? marked.skills,
    eventType: await optional("event_type", readEventTypes),
    timeOnTask: await optional("time_on_task", (_, field) =>
      readAmounts(table, field, duration, secondsPerUnit(table)),
    ),
    hints: await optional("hint_count", (_, field) => readAmounts(table, field, count)),
    course: await optional("course_id", readIds),
    clicks: await optional("clicks", (_, field) => readAmounts(table, field, count)),
    completed: await optional("completed", single(completion)),
    rating: await optional("rating", single(anyNumber)),
    action: await optional("action", readActions),
    propensity: await optional("propensity", (_, field) => readNumbers(table, field, propensity)),
  };
  if (!events.time) {
    notice(
      `There is no timestamp, so events happened in the order of ${table.has("order") ? shown(table.nameOf("order")) : "the rows"}.`,
    );
  }
  return events;
}

/** Sorts by `order`, and makes one row of those that share it with their learner and item. */
async function putInOrder(table: Table): Promise<void> {
  await readNumbers(table, "order", requiredNumber);
  const { fields } = table.layout;
  const columnsOf = (...names: string[]): string[] =>
    names
      .flatMap((name) => fields.get(name) ?? [])
      .map(columnName)
      .filter((name) => name !== "position");
  const keys = new Set(columnsOf("order", "student_id", "content_id"));
  const merged = [...new Set(columnsOf(...fields.keys()))].map((name) => {
    if (keys.has(name)) return name;
    return columnsOf("skills").includes(name)
      ? `string_agg(${name}::varchar, '${cellSeparator}' order by position) as ${name}`
      : `arg_min_null(${name}, position) as ${name}`;
  });
  const before = table.length;
  await table.replace(`select min(position) as position, ${merged} from ${table.rows} group by ${[...keys]}
    order by try_cast(${table.cell("order").sql} as double), 1`);
  table.countDropped("repeats an answer for another skill", before - table.length);
}

async function readEventTypes(table: Table, field: string): Promise<TextColumn> {
  const { eventTypes } = table.layout.preset ?? {};
  if (!eventTypes || table.source.options.map?.[field]) return readKinds(table, field);
  const meanings = new Map(
    Object.entries(eventTypes).flatMap(([type, spellings]) =>
      spellings.map((word) => [word, type]),
    ),
  );
  const cells = await readCells(table, field);
  return recode(
    cells,
    cells.values.map((cell) => meanings.get(tidy(cell).toLowerCase()) ?? "other"),
  );
}

/** Durations and counts. Clocks that jump leave negative ones in most real logs. */
async function readAmounts(
  table: Table,
  field: string,
  rule: NumberRule,
  scale = 1,
): Promise<Float32Array> {
  const values = await readNumbers(table, field, { ...rule, max: 1e30 });
  const amounts = new Float32Array(values.length);
  let negative = 0;
  for (let row = 0; row < values.length; row++) {
    if (values[row] < 0) negative++;
    amounts[row] = values[row] < 0 ? Number.NaN : values[row] * scale;
  }
  if (negative > 0)
    table.source.notice(
      `A negative ${shown(table.nameOf(field))} is read as no value, in ${counted(negative, "row")}.`,
    );
  return amounts;
}

function secondsPerUnit(table: Table): number {
  const name = table.nameOf("time_on_task");
  const nameWords = name.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  const inMilliseconds =
    table.layout.preset?.milliseconds?.includes(name.toLowerCase()) ||
    nameWords.some((word) => /^(ms|msec|millis(econds)?)$/.test(word));
  const inMinutes = nameWords.some((word) => /^min(s|utes)?$/.test(word));
  if (inMilliseconds || inMinutes)
    table.source.notice(
      `${shown(name)} is read as ${inMilliseconds ? "milliseconds" : "minutes"}.`,
    );
  return inMilliseconds ? 1e-3 : inMinutes ? 60 : 1;
}
