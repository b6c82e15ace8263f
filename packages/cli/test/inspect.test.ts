import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { lp, lpJson, scratch } from "./lp.ts";

const path = scratch();
const fixture = (name) => fileURLToPath(new URL(`../../io/test/fixtures/${name}`, import.meta.url));

test.each([
  ["assistments.csv", "assistments", 6, 4, 2, 3, 2, 3 / 4],
  ["datashop-transactions.txt", "datashop-transactions", 6, 6, 2, 4, 3, 2 / 3],
  ["datashop-steps.csv", "datashop-steps", 3, 3, 2, 2, 2, 1 / 3],
  ["kdd-cup.txt", "datashop-steps", 3, 3, 2, 2, 2, 2 / 3],
  ["ednet/kt1", "ednet-kt1", 4, 4, 2, 3, 2, 1 / 2],
  ["xapi.json", "xapi", 10, 5, 4, 3, 1, 1 / 2],
  ["caliper.jsonl", "caliper", 8, 3, 2, 2, 1, 3 / 4],
])("%s has its summary", (name, preset, rows, events, learners, items, skills, correctRate) => {
  const result = lpJson("inspect", fixture(name));
  expect(result).toMatchObject({ preset, rows, events, learners, items, skills, correctRate });
  expect(Object.values(result.dropped).reduce((sum, count) => sum + count, events)).toBe(rows);
});

test("mappings may be repeated or joined by commas, and dropped rows are shown", () => {
  writeFileSync(
    path("log.csv"),
    'who,"unit, item",ok,at\na,q,1,1700000000\n,q,1,1700000001\nb,q,0,\n',
  );
  const map = ["--map", "student_id=who,content_id=unit, item,correct=ok", "--map", "timestamp=at"];
  const { stdout } = lp("inspect", path("log.csv"), ...map);
  expect(stdout).toMatch(/Rows +3\n +Events +1\n/);
  expect(stdout).toMatch(/content_id +← unit, item/);
  expect(stdout).toMatch(/1 +where the row has no learner\n +1 +where the row has no time/);
});

test("a bad value is one line with its file, row, column and remedy", () => {
  writeFileSync(path("bad.csv"), "student_id,content_id,score\na,q,1\na,q,85\n");
  const { status, stdout, stderr } = lp("inspect", path("bad.csv"), "--json");
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/lp: .*bad\.csv, row 2, column "score": .*"85".*--score-max 100.*\n$/);
});
