import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readLog } from "../src/index.ts";
import { read, save, saveAll, saveParquet } from "./files.ts";

const header = "student_id,timestamp,content_id,skills,correct,time_on_task";
const rows = [
  "007,2025-03-14T09:00:00Z,q1,add;sub,1,12.5",
  "zoé,2025-03-04T15:30:00Z,q2,add,0.5,1230.25",
  "7,2025-04-01T00:00:00Z,q1,,0,",
];
const clean = `${[header, ...rows].join("\n")}\n`;
const expected = {
  learner: ["007", "zoé", "7"],
  item: ["q1", "q2", "q1"],
  outcome: [1, 0.5, 0],
  time: [Date.UTC(2025, 2, 14, 9), Date.UTC(2025, 2, 4, 15, 30), Date.UTC(2025, 3, 1)],
  skills: ["add;sub", "add", undefined],
  timeOnTask: [12.5, 1230.25, Number.NaN],
};
const quoted = clean.replace(/[^,\n]+/g, '"$&"');
const records = [
  {
    student_id: "007",
    timestamp: 1741942800,
    content_id: "q1",
    skills: ["add", "sub"],
    correct: true,
    time_on_task: 12.5,
  },
  {
    student_id: "zoé",
    timestamp: 1741102200,
    content_id: "q2",
    skills: "add",
    correct: 0.5,
    time_on_task: "1230.25",
  },
  { student_id: 7, timestamp: 1743465600, content_id: "q1", skills: [], correct: false },
];
const lines = records.map((record) => JSON.stringify(record)).join("\n");

test.each(
  Object.entries({
    clean,
    "a BOM and CRLF": `\uFEFF${clean.replaceAll("\n", "\r\n")}`,
    "mixed line ends": `${header}\n${rows[0]}\r\n${rows[1]}\n${rows[2]}\r\n`,
    tabs: clean.replaceAll(",", "\t"),
    "semicolons and decimal commas": quoted
      .replaceAll(",", ";")
      .replace("1230.", "1 230.")
      .replaceAll(".", ","),
    "thousands commas": quoted.replace("1230", "1,230"),
    "spaces after separators": quoted.replaceAll(",", ", "),
    "header case and spaces": clean.replace(
      header,
      "Student ID,TIMESTAMP ,contentId, Skills,Correct,Time on task",
    ),
    "title rows": `Export of March\nSchool:,North\n\n${clean}`,
    "empty rows": `${header}\n\n${rows.join("\n  \n")}\n,,,,,\n`,
    "a trailing separator": clean.replaceAll("\n", ",\n"),
    "a repeated header": `${header}\n${rows.join(`\n${header}\n`)}`,
    "a row of totals": `${clean}Total,,,,1.5,1242.75\n`,
    "a line break in an unread cell": `note,${header}\n${rows.map((row) => `"a\nb",${row}`).join("\n")}`,
    "decomposed accents": clean.normalize("NFD"),
    "words for yes and no": clean.replace(",1,", ",TRUE,").replace(",0,", ",no,"),
    "R's missing values": clean.replace(",,0,", ",NA,0,NA"),
    gzip: gzipSync(clean),
    "JSON Lines": lines,
    "gzipped JSON with a BOM": gzipSync(`\uFEFF${JSON.stringify(records, null, 2)}`),
    "JSON in a wrapper": JSON.stringify({ count: 3, events: records }),
  }),
)("%s", async (_, content) => {
  expect(await read(save(content))).toEqual(expected);
});

test("Parquet, with its own types", async () => {
  const path = await saveParquet(`select * replace (string_split(skills, ';') as skills)
    from read_csv('${save(clean)}', types = { student_id: varchar, correct: 'decimal(2, 1)' })`);
  expect(await read(path)).toEqual(expected);
});

test.each(["windows-1252", "utf-16"])("%s is refused until it is named", async (encoding) => {
  const path = save(Buffer.from(clean, encoding === "utf-16" ? "utf16le" : "latin1"));
  await expect(read(path)).rejects.toThrow(`--encoding ${encoding}`);
  expect(await read(path, { encoding })).toEqual(expected);
});

test("a folder or a pattern joins files in natural order, whatever their layouts", async () => {
  const reversed = (line) => line.split(",").reverse().join("\t");
  const folder = saveAll({
    "day-2.csv": `${header}\n${rows[0]}`,
    "day-10.csv.gz": gzipSync(`${header}\n${rows[1]}`),
    "day-11.csv": `${reversed(header)}\n${reversed(rows[2])}`,
    "README.txt": "About these files",
    _SUCCESS: "",
  });
  expect(await read(folder)).toEqual(expected);
  expect(await read(join(folder, "day-*"))).toEqual(expected);
});

test("a file's name is neither a pattern nor SQL", async () => {
  const folder = saveAll({ "it's [1].csv": clean, "it's 1.csv": `${header}\n${rows[0]}` });
  expect(await read(join(folder, "it's [1].csv"))).toEqual(expected);
});

test("nested JSON, files with no header and joined columns can be mapped", async () => {
  const nested = save('{"user":{"id":"a"},"unit":2,"n":1,"ok":true}');
  const map = { student_id: "user.id", content_id: "unit+n", correct: "ok" };
  expect(await read(nested, { map })).toEqual({ learner: ["a"], item: ["2 / 1"], outcome: [1] });
  expect(await read(save(rows.join("\n")), { columns: header.split(",") })).toEqual(expected);
});

test("rows as Spark hands them to a script", async () => {
  const path = save('"a\u0001q\t1\u0001\\N\n');
  const columns = ["student_id", "content_id", "correct"];
  expect(await read(path, { columns })).toEqual({
    learner: ['"a'],
    item: ["q\t1"],
    outcome: [Number.NaN],
  });
});

test("every row is accounted for, and keeps its number", async () => {
  const path = save(
    `time,${header}\n1,${rows[0]}\n,,,,,,\ntime,${header}\n2,${rows[1]}\n`.replaceAll(
      "timestamp",
      "at",
    ),
  );
  const notices = [];
  const { columns, reading } = await readLog(path, { onNotice: (text) => notices.push(text) });
  expect([...columns.sourceRow]).toEqual([1, 4]);
  expect(reading).toMatchObject({
    rows: 3,
    emptyRows: 1,
    dropped: { "repeats the header": 1 },
    ignored: ["time", "at"],
  });
  expect(notices.join()).toMatch(/--map timestamp=time.*Left out 1 row/);
});

test("any identifiers come back as they were written", async () => {
  const id = fc.oneof(
    fc.constantFrom("__proto__", "'); drop table t0; --", '"', "=1+1", "007", "7"),
    fc.string({ unit: fc.constantFrom(..."a,;\t|\"'\\\né[") }).map((text) => `x${text}x`),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(id, { minLength: 1 }),
      fc.constantFrom(",", ";", "\t"),
      async (ids, delimiter) => {
        const cells = ids.map((each) => `"${each.replaceAll('"', '""')}"`);
        const table = [
          ["student_id", "content_id", "correct"],
          ...cells.map((cell) => [cell, cell, 1]),
        ];
        const { learner, item } = await read(
          save(table.map((row) => row.join(delimiter)).join("\n")),
        );
        expect([learner, item]).toEqual([ids, ids]);
      },
    ),
    { numRuns: 15 },
  );
});
