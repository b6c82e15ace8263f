import { expect, test } from "vitest";
import { Database } from "../src/database.ts";
import { withLogFiles } from "../src/index.ts";
import { loadLog, openLog } from "../src/log.ts";
import { save } from "./files.ts";

const record = { student_id: "a", action: 0, reward: 1 };

function readWithin(memory_limit, path) {
  async function read(database) {
    const { source, layout } = await openLog(database, path, {});
    return (await loadLog(source, layout)).columns.length;
  }
  return Database.use({}, read, { memory_limit, threads: "1" });
}

test("JSON Lines need little memory, and a lack of it is not blamed on the file", async () => {
  const path = save(JSON.stringify(record), "log.jsonl");
  expect(await readWithin("150MB", path)).toBe(1);
  await expect(readWithin("5MB", path)).rejects.toThrow("too little memory or disk");
});

test("a wrapper of tens of megabytes is still read", async () => {
  const rows = Array(40).fill({ ...record, note: "x".repeat(1e6) });
  const path = save(JSON.stringify({ rows }), "log.json");
  expect((await withLogFiles(path, {}, (files) => files.read())).columns.length).toBe(40);
});
