import { expect, test } from "vitest";
import { toIso } from "../src/dates.ts";
import { read, readColumn, save } from "./files.ts";

const moment = Date.UTC(2025, 2, 14, 14, 5);

test.each([
  [["2025-03-14T15:05:00+01:00", "2025-03-14T14:05Z", "2025-03-14 14:05:00 UTC"], {}],
  [["2025-03-14 09:05:00 -0500", "Fri, 14 Mar 2025 14:05:00 GMT"], {}],
  [["14/03/2025 14:05", "14.03.25, 14:05:00", "March 14, 2025 2:05 pm"], {}],
  [["3/14/25 2:05 PM", "2025-03-14 14:05:00.0"], {}],
  [["2025-03-14 02:05:00 PM"], {}],
  [["25/03/14 14:05"], { dateOrder: "ymd" }],
  [["2025-03-14 10:05", "2025-03-14T14:05Z"], { timeZone: "America/New_York" }],
  [["14/03/2025 19:35"], { timeZone: "Asia/Kolkata" }],
  [[moment / 1000, moment, moment * 1000, `${moment}000000`], {}],
  [["20250314140500"], {}],
  [[45730 + 845 / 1440], { timeUnit: "days" }],
])("times %j %j", async (cells, options) => {
  const { time } = await readColumn("timestamp", [...cells, ""], options);
  expect(time.map(Math.round)).toEqual([...cells.map(() => moment), Number.NaN]);
});

test("one date settles the order for all, and a year of two digits is not the year 10", async () => {
  const { time } = await readColumn("timestamp", ["10/11/05 14:51", "10/14/05 14:51"]);
  expect(time[0]).toBe(Date.UTC(2005, 9, 11, 14, 51));
});

test("midnight and noon on a 12-hour clock, and days that do not exist", () => {
  const cells = ["1/2/2025 12:00 AM", "1/2/2025 12:00 PM", "29/2/2025"];
  expect(toIso(cells, ["dmy", "mdy"]).map((times) => times.map((time) => time?.iso))).toEqual([
    ["2025-02-01 0:00:00.0", "2025-02-01 12:00:00.0", undefined],
    ["2025-01-02 0:00:00.0", "2025-01-02 12:00:00.0", undefined],
  ]);
});

test.each([
  ["timestamp", ["03/04/2025", "05/04/2025"], /row 1, column "timestamp".*--date-order/],
  ["timestamp", ["10/11/05 14:51"], /--date-order/],
  ["timestamp", ["14/03/2025", "15/03/2025", "03/16/2025"], /row 3.*day\/month\/year/],
  ["timestamp", ["2025-03-14T10:00Z", "2025-03-14 11:00"], /row 2.*--time-zone/],
  ["timestamp", ["2025-03-14T10:00Z", "yesterday"], /row 2.*"yesterday"/],
  ["timestamp", ["45730.5", "45731"], /--time-unit/],
  ["timestamp", ["56943", "7400000000"], /--time-unit/],
  ["score", ["1", "85"], /row 2, column "score".*--score-max 100/],
  ["score", ["-1"], /from 0 to 1/],
  ["correct", ["1", "2", "maybe"], /row 2, column "correct".*also in row 3/],
  ["time_on_task", ["1,200"], /--decimal/],
  ["time_on_task", ["inf"], /"inf"/],
  ["completed", ["80"], /percentage/],
  ["student_id", ["1.23457E+17"], /spreadsheet has rounded/],
  ["skills", ["add", "sub", "add,sub"], /row 3.*--skill-separator ","/],
  ["skills", [Array.from({ length: 501 }, (_, skill) => skill).join(";")], /limit is 500/],
  ["action", Array.from({ length: 1001 }, (_, action) => action), /limit is 1,000/],
])("%s is refused: case %#", async (column, cells, message) => {
  await expect(readColumn(column, cells)).rejects.toThrow(message);
});

test.each([
  ["score", ["50", "100", ""], { scoreMax: 100 }, "outcome", [0.5, 1, Number.NaN]],
  ["score", ["25%", "100 %"], {}, "outcome", [0.25, 1]],
  ["correct", ["1", "-1", "-1.0"], { missing: ["-1"] }, "outcome", [1, Number.NaN, Number.NaN]],
  ["time_on_task", ["PT1H1M1.5S", "0:01:30", "-4"], {}, "timeOnTask", [3661.5, 90, Number.NaN]],
  ["time_on_task", ["1,250", "2,5"], {}, "timeOnTask", [1.25, 2.5]],
  ["time_on_task", ["1,250", "2.5"], {}, "timeOnTask", [1250, 2.5]],
  ["time_on_task", ["1.250", "2,5"], {}, "timeOnTask", [1250, 2.5]],
  ["student_id", ["1.0", "1", "1e+05", "01"], {}, "learner", ["1", "1", "100000", "01"]],
  ["content_id", ["1.0", "1.1", "1.10"], {}, "item", ["1.0", "1.1", "1.10"]],
  ["skills", [" a ; b;a", "['a', 'c, d']", "[]"], {}, "skills", ["a;b", "a;c, d", undefined]],
  ["skills", ["a|b"], { skillSeparator: "|" }, "skills", ["a;b"]],
  ["event_type", ["Video", "VIDEO"], {}, "eventType", ["Video", "Video"]],
])("%s %j %j", async (column, cells, options, name, values) => {
  expect((await readColumn(column, cells, options))[name]).toEqual(values);
});

test("between semicolons, 1.200 is not taken for 1.2", async () => {
  const path = save("student_id;content_id;correct;clicks\na;q;1;1.200");
  await expect(read(path)).rejects.toThrow("--decimal");
  expect((await read(path, { decimal: "," })).clicks).toEqual([1200]);
});

test("each score has its own maximum, and a duration's name gives its unit", async () => {
  const path = save("student_id,content_id,score,max_score,ms\na,q,3,4,1500\na,r,1,1,0\na,s,0,0,0");
  const { outcome, timeOnTask } = await read(path, { map: { time_on_task: "ms" } });
  expect(outcome).toEqual([0.75, 1, Number.NaN]);
  expect(timeOnTask[0]).toBe(1.5);
});
