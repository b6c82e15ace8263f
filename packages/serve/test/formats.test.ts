// Users keep models and stores for years. If this fails, mend the code or add a migration: the
// fixtures never change. See docs/models.md.
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { useBackend } from "@lp/tensor";
import Database from "libsql";
import { beforeAll, describe, expect, test } from "vitest";
import { accumulatorOutputs, modelOutputs, storeOutputs } from "./formats/outputs.ts";
import { onEachStore, postgresQuery, scratch } from "./setup.ts";

const fixtures = fileURLToPath(new URL("fixtures", import.meta.url));

/** Float32 sums differ by backend. A later release may add fields, but not change or drop any. */
function expectRecorded(actual, recorded) {
  const loosen = (_, value) => (typeof value === "number" ? expect.closeTo(value, 4) : value);
  expect(JSON.parse(JSON.stringify(actual))).toMatchObject(
    JSON.parse(JSON.stringify(recorded), loosen),
  );
}

/** Fills PostgreSQL from a SQLite store, by that file's own schema and not by today's. */
async function copyToPostgres(file, url) {
  const source = new Database(file);
  const objects = source
    .prepare("select type, name, sql from sqlite_master where sql is not null")
    .all();
  for (const { type, name, sql } of objects) {
    await postgresQuery(url, sql);
    if (type !== "table") continue;
    const rows = JSON.stringify(source.prepare(`select * from ${name}`).all());
    await postgresQuery(
      url,
      `insert into ${name} select * from json_populate_recordset(null::${name}, $1)`,
      [rows],
    );
  }
  source.close();
}

beforeAll(() => useBackend("simd", { threads: 1 }));

describe.each(readdirSync(fixtures))("%s", (format) => {
  const path = (name) => join(fixtures, format, name);
  const read = (name) => JSON.parse(readFileSync(path(name), "utf8"));
  const [inputs, recorded] = [read("inputs.json"), read("outputs.json")];

  test.each(Object.entries(modelOutputs).filter(([name]) => name in recorded))(
    "the model %s decides as it did",
    async (name, outputsOf) => {
      expectRecorded(await outputsOf(path(name), inputs), recorded[name]);
    },
  );

  onEachStore((create, kind) => {
    test("the store gives back its records, and serves on as it did", async () => {
      const copy = scratch("copy.db");
      copyFileSync(path("store.db"), copy);
      const location = kind === "SQLite" ? copy : await create();
      if (kind === "PostgreSQL") await copyToPostgres(copy, location);
      expectRecorded(await storeOutputs(location, inputs), recorded.store);
    });
  });

  test("the accumulator estimates as it did, and takes more episodes", () => {
    expectRecorded(accumulatorOutputs(read("accumulator.json"), inputs), recorded.accumulator);
  });
});
