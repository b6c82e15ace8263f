import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readLog, readPrerequisites } from "../src/index.ts";
import { fixture, plain, read, save, saveAll } from "./files.ts";

const none = Number.NaN;

test("ASSISTments: one event for each answer, in the order of order_id", async () => {
  const { columns, reading } = await readLog(fixture("assistments.csv"));
  expect(plain(columns)).toEqual({
    learner: ["1", "2", "1", "2"],
    item: ["500", "500", "501", "502"],
    skills: ["7;8", "7;8", "7", undefined],
    outcome: [0, 1, 1, 1],
    hints: [2, 0, 0, 0],
    timeOnTask: [4.5, none, 12, Math.fround(0.8)],
  });
  expect([...columns.sourceRow]).toEqual([2, 3, 1, 6]);
  expect(reading.dropped).toEqual({ "repeats an answer for another skill": 2 });
});

test("ASSISTments: collapsed skills, and Latin-1 in a column that is not read", async () => {
  const text = "order_id,user_id,problem_id,correct,answer_text,skill_id\n1,2,3,1,½,7_8\n";
  expect((await read(save(Buffer.from(text, "latin1")))).skills).toEqual(["7;8"]);
});

test("DataShop transactions: stray quotes, repeated KC columns, and no action", async () => {
  const events = await read(fixture("datashop-transactions.txt"));
  expect(events).toMatchObject({
    item: ["P1 / area", "P1 / area", "P1 / area", "Intro", "P1", 'P1 / "side" length'],
    outcome: [0, none, 1, none, none, 1],
    eventType: ["attempt", "hint", "attempt", "instruction", "other", "attempt"],
    skills: ["area;multiply", "area;multiply", "area;multiply", "area", undefined, "length"],
    timeOnTask: [none, 20, 11.5, 40, 2, 9],
  });
  expect(events.action).toBeUndefined();
});

test("a mapping overrides a preset", async () => {
  const map = { skills: "KC (Single-KC)", content_id: "Problem Name" };
  const { skills, item } = await read(fixture("datashop-transactions.txt"), { map });
  expect([skills[0], item[0]]).toEqual(["Single-KC", "P1"]);
});

test("DataShop steps: a blank start gives way to the first transaction", async () => {
  expect(await read(fixture("datashop-steps.csv"))).toMatchObject({
    time: [
      Date.UTC(2005, 9, 14, 14, 51),
      Date.UTC(2005, 9, 14, 14, 53),
      Date.UTC(2005, 10, 2, 9, 5),
    ],
    outcome: [1, 0, 0],
    skills: ["divide;Isolate x, any form", "divide", undefined],
    hints: [0, 2, 0],
  });
});

test("DataShop: the quotes that a spreadsheet adds are not part of a skill", async () => {
  const text = readFileSync(fixture("kdd-cup.txt"), "utf8");
  const resaved = save(text.replace(/[^\t\n]*,[^\t\n]*/g, '"$&"').replace(/\t+$/m, ""));
  expect(await read(resaved)).toEqual(await read(fixture("kdd-cup.txt")));
  await expect(read(save(text.slice(0, -20)))).rejects.toThrow("row 3: the row has fewer cells");
});

test("EdNet KT1: the file names the learner, and the key marks the answers", async () => {
  expect(await read(fixture("ednet"))).toMatchObject({
    learner: ["u2", "u2", "u10", "u10"],
    outcome: [1, 0, 1, 0],
    skills: ["1;2", undefined, "2", "1;2"],
    timeOnTask: [38, none, 1.5, 9],
  });
  const alone = saveAll({ "kt1/u2.csv": readFileSync(fixture("ednet/kt1/u2.csv")) });
  await expect(read(alone)).rejects.toThrow("Put questions.csv in");
});

test("xAPI: the same events from a store's reply, an array and lines", async () => {
  const events = await read(fixture("xapi.json"));
  const mailbox = "mailto:a@example.org";
  const accounts = ["7 at https://one.example.org", "7 at https://two.example.org"];
  expect(events.learner).toEqual([
    mailbox,
    mailbox,
    ...accounts,
    "https://id.example.org/b",
    undefined,
  ]);
  expect(events.outcome).toEqual([1, 0, 0.25, 0.75, none, 1]);
  expect(events.time).toEqual([1, 2, 3, 4, 5, 9].map((minute) => Date.UTC(2025, 2, 14, 9, minute)));
  expect([events.timeOnTask[0], events.course[0], events.skills[0]]).toEqual([
    90.5,
    "https://example.org/c/1",
    "https://example.org/skill/add",
  ]);

  const { statements } = JSON.parse(readFileSync(fixture("xapi.json"), "utf8"));
  expect(await read(save(JSON.stringify(statements)))).toEqual(events);
  expect(await read(save(statements.map((each) => JSON.stringify(each)).join("\n")))).toEqual(
    events,
  );
});

test.each([
  [{ result: { score: { scaled: 85 } } }, /row 2, column "result.score.scaled"/],
  [{ result: { score: { raw: 85 } } }, /row 2.*--score-max/],
  [{ verb: "answered" }, /row 2, column "verb"/],
])("xAPI: %j is refused", async (change, message) => {
  const [first] = JSON.parse(readFileSync(fixture("xapi.json"), "utf8")).statements;
  const path = save(JSON.stringify([first, { ...first, id: "other", ...change }]));
  await expect(read(path)).rejects.toThrow(message);
});

test("Caliper: a grade belongs to the attempt's learner, and the latest one stands", async () => {
  const at = (name) => `https://example.edu/${name}`;
  expect(await read(fixture("caliper.jsonl"))).toEqual({
    learner: ["u1", "u2", "u2"].map(at),
    item: ["q1", "q1", "page"].map(at),
    outcome: [1, 0.5, none],
    time: [1, 4, 5].map((minute) => Date.UTC(2025, 2, 14, 10, minute)),
    skills: ["add", "add", undefined],
    eventType: ["attempt", "attempt", "instruction"],
    timeOnTask: [12, none, none],
    course: [at("c1"), undefined, undefined],
  });
});

describe.skipIf(!process.env.LP_DATA)("real data", () => {
  const data = (name) => join(process.env.LP_DATA, name);

  test("EdNet's KT1 folder gives the events of its join", async () => {
    const [folder, joined] = [await read(data("ednet/kt1")), await read(data("ednet/events.csv"))];
    expect(folder.learner).toHaveLength(78_558);
    for (const [name, column] of Object.entries(joined)) {
      expect(
        column.findIndex((value, row) => !Object.is(value, folder[name][row])),
        name,
      ).toBe(-1);
    }
  });

  test("FORGET-SE reads with a mapping alone", async () => {
    const map = {
      student_id: "user_id",
      content_id: "qid",
      skills: "sequence_id",
      timestamp: "log_id",
    };
    const { learner, outcome } = await read(data("forget-se/forget_se.csv"), { map });
    expect([learner.length, new Set(learner).size, outcome[1]]).toEqual([
      10_873,
      186,
      Math.fround(0.6),
    ]);
  });

  test("SmartPrimer's two zero probabilities are named", async () => {
    const map = { student_id: "user_id", "propensity_*": "p_*" };
    await expect(read(data("smartprimer/decisions.csv"), { map })).rejects.toThrow(
      /row 843.*row 854/,
    );
  });

  test("the graphs load", async () => {
    expect(await readPrerequisites(data("graphs/junyi.csv"))).toHaveLength(740);
    expect(await readPrerequisites(data("graphs/precalculus.csv"))).toHaveLength(699);
  });
});
