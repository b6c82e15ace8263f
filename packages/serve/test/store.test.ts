import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { exportLog, Recommender, readEvents, Store } from "@lp/serve";
import { Kysely } from "kysely";
import Database from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { migrate, migrations } from "../src/store/schema.ts";
import { sqliteDialect } from "../src/store/sqlite.ts";
import { catalog, onEachStore, open, postgresQuery, scratch, start, step } from "./setup.ts";

const collect = async (chunks) => {
  let text = "";
  for await (const chunk of chunks) text += chunk;
  return text;
};

onEachStore((create, kind) => {
  test("retries change nothing, on one instance or across two that start together", async () => {
    const store = await create();
    const instances = await Promise.all([open({ store }), open({ store, seed: 2 })]);
    const onBoth = (job) => Promise.all([...instances, ...instances].map(job));
    const decisions = await onBoth((one) => one.recommend({ learner: "a", requestId: "r1" }));
    for (const decision of decisions) expect(decision).toEqual(decisions[0]);
    const [{ decisionId }] = decisions;
    expect((await instances[0].recommend({ learner: "b", requestId: "r1" })).decisionId).not.toBe(
      decisionId,
    );
    const receipts = await onBoth((one, n) =>
      one.record({ decisionId, correct: n % 2 ? true : 1 }),
    );
    expect(receipts.map(({ status }) => status).sort()).toEqual([
      "duplicate",
      "duplicate",
      "duplicate",
      "recorded",
    ]);
    await expect(instances[1].record({ decisionId, correct: false })).rejects.toMatchObject({
      code: "conflict",
    });
    await expect(instances[1].record({ decisionId: "none", correct: false })).rejects.toMatchObject(
      { code: "not-found" },
    );
    expect(await readEvents(instances[0].store)).toMatchObject([{ learner: "a", outcome: 1 }]);
  });

  test("two instances agree on a learner whose outcomes race, come late, and are erased", async () => {
    const store = await create();
    const instances = [await open({ store }), await open({ store })];
    const views = async () => {
      const [first, second] = await Promise.all(
        instances.map((one) => one.recommend({ learner: "a", time: start + 99_000 })),
      );
      expect(second.candidates).toEqual(first.candidates);
      return first.candidates;
    };
    const blank = await views();
    const decisions = [];
    for (let turn = 0; turn < 24; turn++)
      decisions.push(await instances[turn % 2].recommend({ learner: "a", time: start + turn }));
    const answer = ({ decisionId }, n) =>
      instances[n % 2].record({ decisionId, correct: n % 3 > 0 });
    await Promise.all(decisions.slice(8).map(answer));
    await views();
    await Promise.all(decisions.slice(0, 8).reverse().map(answer));
    expect(await views()).not.toEqual(blank);
    const events = await readEvents(instances[1].store);
    expect(events.map(({ decisionId }) => decisionId)).toEqual(
      decisions.map(({ decisionId }) => decisionId),
    );

    await step(instances[0], { learner: "b" });
    expect(await instances[0].erase("a")).toBe(30);
    expect(await views()).toEqual(blank);
    expect(await readEvents(instances[1].store)).toMatchObject([{ learner: "b" }]);
  });

  test("ids stay text in queries and exports", async () => {
    const learners = [
      "'); drop table lp_decisions; --",
      '=cmd|"x",y',
      "007",
      "7",
      "学习者 🙂",
      "%",
    ];
    const recommender = await open({ store: await create() });
    for (const learner of learners) await step(recommender, { learner });
    expect(await recommender.erase("%")).toBe(1);
    const lines = (await collect(exportLog(recommender.store))).trim().split("\n");
    expect(lines.map((line) => JSON.parse(line).student_id).sort()).toEqual(
      learners.slice(0, -1).sort(),
    );
    expect(await collect(exportLog(recommender.store, { format: "csv" }))).toContain(
      '\n"\'=cmd|""x"",y",',
    );
  });

  test("an unbounded interval comes back unbounded", async () => {
    const { registry } = (await open({ store: await create() })).store;
    const change = {
      action: "refuse",
      improvement: { value: 0, lower: -Infinity, upper: Infinity },
    };
    await registry.addRollout({ ...(await registry.rollout()), revision: 1, change });
    expect((await registry.rollout()).change).toEqual(change);
  });

  test("a store from a newer release is refused", async () => {
    const store = await create();
    await (await Store.open(store)).close();
    const newer = "insert into lp_migrations values (2)";
    await (kind === "SQLite" ? new Database(store).exec(newer) : postgresQuery(store, newer));
    await expect(Store.open(store)).rejects.toThrow(/format 2, and this release reads up to 1/);
  });

  test.runIf(kind === "PostgreSQL")("lost connections are replaced", async () => {
    const store = await create();
    const recommender = await open({ store });
    await step(recommender, { learner: "a" });
    const others = "datname = current_database() and pid <> pg_backend_pid()";
    await postgresQuery(
      store,
      `select pg_terminate_backend(pid, 5000) from pg_stat_activity where ${others}`,
    );
    await step(recommender, { learner: "a" });
    expect(await readEvents(recommender.store)).toHaveLength(2);
  });
});

test("a migration keeps the records, and one that fails changes nothing", async () => {
  const file = scratch("store.db");
  await step(await open({ store: file }), { learner: "a" });
  const database = new Kysely({ dialect: sqliteDialect(file) });
  onTestFinished(() => database.destroy());
  const addColumn = "alter table lp_outcomes add column note text";
  await expect(
    migrate(database, { steps: [...migrations, [addColumn, "no such statement"]] }),
  ).rejects.toThrow(/syntax/);
  await (await Store.open(file)).close();
  await migrate(database, { steps: [...migrations, [addColumn]] });
  expect(await database.selectFrom("lp_outcomes").select(["learner", "note"]).execute()).toEqual([
    { learner: "a", note: null },
  ]);
  await expect(Store.open(file)).rejects.toThrow(/Upgrade lp/);
});

test("an erased learner leaves no bytes in SQLite's files, which only their owner can read", async () => {
  const store = scratch("store.db");
  const recommender = await open({ store });
  for (let turn = 0; turn < 60; turn++)
    await step(recommender, { learner: turn % 2 ? "Marguerite" : "Other" });
  const bytes = () =>
    readdirSync(dirname(store))
      .map((name) => readFileSync(join(dirname(store), name), "latin1"))
      .join();
  await recommender.erase("Marguerite");
  expect(bytes()).toContain("Other");
  expect(bytes()).not.toContain("Marguerite");
  if (process.platform !== "win32") expect(statSync(store).mode & 0o077).toBe(0);
});

test("a history that spans pages is read whole", async () => {
  const recommender = await open();
  const { records } = recommender.store;
  const decision = await recommender.recommend({ learner: "a" });
  const ids = Array.from({ length: 5100 }, (_, n) => `d${n}`);
  const add = (decisionId, n) =>
    records.addDecision(
      { ...decision, candidates: [], decisionId, learner: `l${n % 3}` },
      { rollout: 0, skills: [], ownMove: true },
    );
  await Promise.all(ids.map(add));
  await Promise.all(ids.map((id) => records.addOutcome(id, { correct: true }, start)));
  const lengths = [];
  for await (const history of records.histories()) lengths.push(history.length);
  expect(lengths).toEqual([1700, 1700, 1700]);
});

test("what is no store is refused and left as it is, and no message shows a password", async () => {
  const file = scratch("catalog.csv");
  const text = "content_id,skills\n".repeat(100);
  writeFileSync(file, text);
  await expect(Recommender.open({ store: file, catalog })).rejects.toThrow(
    /cannot be opened .*not a database/,
  );
  expect(readFileSync(file, "utf8")).toBe(text);
  await expect(Store.open(scratch("absent.db"), { create: false })).rejects.toThrow(/ENOENT/);
  const foreign = scratch("other.db");
  new Database(foreign).exec("create table other (x)");
  const before = readFileSync(foreign);
  await expect(Store.open(foreign, { create: false })).rejects.toThrow(/that lp serve wrote/);
  expect(readFileSync(foreign).equals(before)).toBe(true);
  const error = await Store.open(`postgres://me:hunter2@localhost/x?host=${dirname(file)}`).catch(
    (error) => error,
  );
  expect(error.message).toMatch(/postgres:\/\/localhost\/x cannot be opened/);
  expect(error.message).not.toContain("hunter2");
});
