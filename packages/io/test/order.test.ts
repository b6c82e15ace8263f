import { expect, test } from "vitest";
import { Database } from "../src/database.ts";
import { readLog } from "../src/index.ts";
import { save } from "./files.ts";

test("a column is in the table's order, in whatever order DuckDB returns it", async () => {
  const shuffled = "(select i as place from range(5000) as numbers(i) order by hash(i))";
  const values = await Database.use({}, (database) =>
    database.columns(["place::double"], shuffled, Float64Array),
  );
  expect(values.every((value, row) => value === row)).toBe(true);
});

// DuckDB gives each block of 122,880 rows to a thread, and the small last block finishes first.
test.each([
  ["CSV", "student_id,content_id,correct,timestamp,propensity\n", (cells) => cells.join()],
  [
    "JSON Lines",
    "",
    ([student_id, content_id, correct, timestamp, propensity]) =>
      JSON.stringify({ student_id, content_id, correct, timestamp, propensity }),
  ],
])("the columns of a long %s file stay aligned", async (_, header, line) => {
  const length = 130_000;
  const cellsAt = (row) => [
    `u${row % 1009}`,
    `q${row % 7}`,
    row % 2,
    1.7e12 + row,
    (row + 1) / length,
  ];
  const { columns } = await readLog(
    save(header + Array.from({ length }, (_, row) => line(cellsAt(row))).join("\n")),
  );
  const { learner, item, outcome, time, propensity } = columns;
  const readAt = (row) => [
    learner.values[learner.codes[row]],
    item.values[item.codes[row]],
    outcome[row],
    time[row],
    propensity[row],
  ];
  expect(columns.length).toBe(length);
  expect(
    outcome.findIndex((_, row) => readAt(row).some((cell, index) => cell !== cellsAt(row)[index])),
  ).toBe(-1);
});
