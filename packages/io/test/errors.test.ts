import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { isLpError } from "@lp/core";
import { expect, test, vi } from "vitest";
import { readLog } from "../src/index.ts";
import { save, saveAll, saveParquet } from "./files.ts";

const header = "student_id,content_id,correct\n";
const long =
  header + Array.from({ length: 40_000 }, (_, row) => `u${row},q${row % 97},1\n`).join("");
const endless = `${header}a,q,1\n${"q".repeat(34_000_000)}`;
const packed = gzipSync(long, { level: 0 });
const altered = packed.with(packed.lastIndexOf(",1\n") + 1, "0".charCodeAt(0));

async function refusal(path, options) {
  const error = await readLog(path, options).then(
    () => "it was read",
    (error) => error,
  );
  expect(isLpError(error), String(error)).toBe(true);
  return error.message;
}

test.each([
  ["an empty file", "", /log\.csv: the file is empty/],
  ["only a header", header, /no rows/],
  ["no JSON records", "[]", /no records/],
  ["a missing column", "user_id,qid,correct\n1,2,1", /--map student_id=user_id,content_id=qid/],
  [
    "missing columns beside a likely time and skill",
    "user_id,qid,correct,topic,created_at\n1,2,1,a,3",
    /--map student_id=user_id,content_id=qid,timestamp=created_at,skills=topic\./,
  ],
  ["a header that is not UTF-8", Buffer.from("Élève;Tâche\n1;2", "latin1"), /--encoding windows/],
  ["no learner column", "action,reward\n1,1", /--map student_id=@row/],
  ["two columns of one name", "student_id,content_id,correct,Correct\na,q,1,0", /2 columns have/],
  ["a short row", `${header}a,q,1\nb,q`, /row 2: the row has fewer cells/],
  ["a bare decimal comma", `${header}a,q,1\nb,q,0,5`, /row 2: the row has more cells/],
  ["a much longer row", `${header}a,q,1\nb,q,0,,5`, /row 2: the row has more cells/],
  ["an open quote", `${header}a,q,1\nb,"q,1\nc,"q",1\n`, /row 2: a quote is not closed/],
  ["a line past the limit", `${header}a,${"q".repeat(2_100_000)},1\n`, /limit of 2,000,000/],
  [
    "an open quote after a cell of two lines",
    `${header}"a\nb",q,1\nb,"q,1\n${"c,q,1\n".repeat(400_000)}`,
    /quote/,
  ],
  ["an endless last line", endless, /limit of 2,000,000/],
  ["JSON nested past the limit", `{"a":${"[".repeat(200)}${"]".repeat(200)}}`, /limit of 128/],
  ["a header past the limit", "x".repeat(300_000), /limit of 250,000/],
  ["an endless last line in gzip", gzipSync(endless, { level: 1 }), /limit of 2,000,000/],
  ["gzip that was cut short", packed.subarray(0, -2000), /log\.csv: the gzip data/],
  ["gzip that was cut in its checksum", packed.subarray(0, -5), /log\.csv: the gzip data/],
  ["gzip cut in its second member", Buffer.concat([packed, packed.subarray(0, 5)]), /gzip data/],
  ["gzip with one answer changed", altered, /log\.csv: the gzip data/],
  ["JSON that was cut short", '[{"student_id":"a","content_id":"q","correct":1},', /JSON/],
  ["a workbook", "PK\x03\x04…", /Save the sheet as CSV/],
  ["a zstd file", Buffer.from("28b52ffd0458a100007374", "hex"), /not text, Parquet or gzip/],
  ["a code fence", `\`\`\`csv\n${header}`, /code fence/],
  ["a gap among the states", "student_id,action,reward,state_1\na,0,1,2", /no state_0/],
  ["a missing reward", "student_id,action,reward\na,0,", /row 1, column "reward"/],
  ["a missing action", "student_id,action,reward\na,,1", /row 1, column "action"/],
  ["an action with no propensity", "student_id,action,reward,propensity_0\na,1,1,1", /below 1/],
  [
    "targets that are scores",
    "student_id,action,reward,target_0,target_1\na,1,1,1,1",
    /add up to 2/,
  ],
])("%s", async (_, content, message) => {
  expect(await refusal(save(content))).toMatch(message);
});

test.each([-0.69, 0, 2, "NaN"])("a propensity of %s names its rows and column", async (value) => {
  const path = save(`student_id,action,reward,p\na,0,1,0.5\nb,0,1,${value}\nc,0,1,${value}`);
  expect(await refusal(path, { map: { propensity: "p" } })).toMatch(
    `${path}, row 2, column "p": expected a number in (0, 1], got "${value}" (also in row 3). Log`,
  );
});

test("among many files, an error names the file and its own row", async () => {
  const folder = saveAll({ "a.csv": `${header}a,q,1\na,q,1`, "b.csv": `${header}b,q,1\nb,q,7` });
  expect(await refusal(folder)).toMatch(/b\.csv, row 2, column "correct"/);
  const mixed = saveAll({ "a.csv": `${header}a,q,1`, "catalog.csv": "content_id,skills\nq,s" });
  expect(await refusal(mixed)).toMatch(/catalog\.csv, column "student_id": other files have/);
});

test("a Parquet file that was cut short", async () => {
  const path = await saveParquet("select 1 as student_id, 2 as content_id, 1 as correct");
  expect(await refusal(save(readFileSync(path).subarray(0, -20)))).toMatch("written to its end");
});

test.each([
  [{ map: { studentid: "x" } }, "Did you mean student_id?"],
  [{ map: { skills: "tags" } }, 'Choose from "student_id"'],
  [{ preset: "moodle" }, "Choose from assistments"],
  [{ timeZone: "Mars/Olympus" }, "Unknown time zone"],
])("the option %j", async (options, message) => {
  expect(await refusal(save(`${header}a,q,1`), options)).toMatch(message);
});

test("a reading that is stopped leaves no copy of the log behind", async () => {
  const temporary = saveAll({ marker: "" });
  vi.stubEnv("TMPDIR", temporary);
  const stop = new AbortController();
  const options = { encoding: "latin1", signal: stop.signal, onNotice: () => stop.abort("enough") };
  await expect(readLog(save(`Title\n${long}`), options)).rejects.toBe("enough");
  vi.unstubAllEnvs();
  expect(readdirSync(temporary)).toEqual(["marker"]);
});

test("a mapping to a name that was misread asks for the encoding", async () => {
  const path = save(Buffer.from("Élève,content_id,correct\na,q,1", "latin1"));
  expect(await refusal(path, { map: { student_id: "Élève" } })).toMatch("--encoding windows-1252");
});
