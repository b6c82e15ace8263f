import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { DuckDBInstance } from "@duckdb/node-api";
import { afterAll } from "vitest";
import { readLog } from "../src/index.ts";

const folder = mkdtempSync(join(tmpdir(), "lp-io-"));
afterAll(() => rmSync(folder, { recursive: true }));
let count = 0;

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** Writes files into a new folder, and returns it. */
export function saveAll(files) {
  const root = join(folder, String(count++));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

export const save = (content, name = "log.csv") => join(saveAll({ [name]: content }), name);

export async function saveParquet(query) {
  const path = save("", "log.parquet");
  const instance = await DuckDBInstance.create();
  await (await instance.connect()).run(`copy (${query}) to '${path}'`);
  instance.closeSync();
  return path;
}

/** Columns as plain arrays, without their origin. */
export function plain({ file, sourceRow, length, ...columns }) {
  const unpack = (column) =>
    column.codes
      ? Array.from(column.codes, (code) => column.values[code])
      : typeof column === "number"
        ? column
        : [...column];
  const present = Object.entries(columns).filter(([, column]) => column !== undefined);
  return Object.fromEntries(present.map(([name, column]) => [name, unpack(column)]));
}

export const read = async (path, options) => plain((await readLog(path, options)).columns);

/** Reads an event log in which `column` has `cells`. */
export function readColumn(column, cells, options) {
  const others = { student_id: "a", content_id: "q", ...(column === "score" || { correct: 1 }) };
  const rows = cells.map((cell) => Object.values({ ...others, [column]: `"${cell}"` }));
  const header = Object.keys({ ...others, [column]: "" });
  return read(save([header, ...rows].join("\n")), options);
}
