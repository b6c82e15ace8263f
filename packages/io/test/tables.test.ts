import { expect, test } from "vitest";
import { readCatalog, readLog, readPrerequisites, readStates, withLogFiles } from "../src/index.ts";
import { plain, read, save, saveAll } from "./files.ts";

test("a decision log keeps full precision, and orders its families by number", async () => {
  const path =
    save(`student_id,action,reward,step,terminal,state_1,state_0,target_0,target_1,q_1,q_0
a,1.0,-2,0,FALSE,1000.000001,3,0.25,0.75,6,5`);
  expect(await read(path)).toEqual({
    learner: ["a"],
    action: ["1"],
    reward: [-2],
    step: [0],
    terminal: [0],
    stateSize: 2,
    state: [3, 1000.000001],
    targetProbs: [0.25, 0.75],
    q: [5, 6],
  });
});

test("a decision log may say which actions were open", async () => {
  const header = "student_id,action,reward,mask_1,mask_0";
  expect((await read(save(`${header}\na,0,1,0,1\nb,1,1,true,1`))).mask).toEqual([1, 0, 1, 1]);
  await expect(read(save(`${header}\na,0,1,2,1`))).rejects.toThrow('row 1, column "mask_1"');
  await expect(read(save(`${header},target_0\na,0,1,1,1,1`))).rejects.toThrow("every action");
});

test("a bandit log with no learner, and a probability for every action, can be mapped", async () => {
  const path = save("arm,click,f10,f9,p_a,p_b\n1,0,4,5,0.2,0.8\n0,1,6,7,0.3,0.7");
  const map = {
    student_id: "@row",
    action: "arm",
    reward: "click",
    "state_*": "f*",
    "propensity_*": "p_*",
  };
  expect(await read(path, { map })).toMatchObject({
    learner: ["1", "2"],
    state: [5, 4, 7, 6],
    propensity: [0.8, 0.3],
  });
});

test("a file with the columns of both kinds is read as the kind that is asked for", async () => {
  const path = save("student_id,content_id,correct,action,reward\na,q,1,hint,2");
  expect((await readLog(path)).kind).toBe("events");
  expect((await readLog(path, { kind: "decisions" })).kind).toBe("decisions");
});

test("a mapped column may serve twice, be renamed, or be left out", async () => {
  const events = save("student_id,content_id,correct,action,propensity\na,q,1,viewed,7");
  const map = { skills: "content_id", event_type: "action", propensity: "" };
  expect(await read(events, { map })).toEqual({
    learner: ["a"],
    item: ["q"],
    outcome: [1],
    skills: ["q"],
    eventType: ["viewed"],
  });
  const decisions = save("student_id,action,reward,step\na,0,1,3");
  expect(await read(decisions, { map: { state_0: "step" } })).toMatchObject({
    step: [3],
    state: [3],
  });
});

test("a state may have a thousand columns, with decimal commas and flags among them", async () => {
  const rows = [0, 1].map((row) =>
    Array.from({ length: 1000 }, (_, at) => (at % 3 ? row + at / 8 : (row + at) % 2)),
  );
  const cell = (value, at) => (at % 3 ? `${value}`.replace(".", ",") : ["False", "True"][value]);
  const lines = [rows[0].map((_, at) => `state_${at}`), ...rows.map((row) => row.map(cell))];
  const path = save(lines.map((cells) => cells.join(";")).join("\n"));
  expect([...(await readStates(path)).state]).toEqual(rows.flat());
});

test("a bad cell among many columns is found by its row and its column", async () => {
  await expect(readStates(save("state_0,state_1,state_2\ntrue,1,2\n0,1,x\n0,y,z"))).rejects.toThrow(
    'row 2, column "state_2": expected a finite number, got "x" (also in row 3)',
  );
});

test("states, with and without masks", async () => {
  expect(await readStates(save("state_0\n0.5\n2\n"))).toEqual({
    rows: 2,
    stateSize: 1,
    state: Float64Array.of(0.5, 2),
  });
  expect(await readStates(save("State 0;mask_0;mask_1\n0,5;1;0"))).toMatchObject({
    state: Float64Array.of(0.5),
    mask: Uint8Array.of(1, 0),
  });
  await expect(readStates(save("state_0,state_1\n1,\n"))).rejects.toThrow(
    'row 1, column "state_1"',
  );
});

test.each([
  ["state_0\n1\n\n0\n", "row 2: the row has no state"],
  ["state_0,mask_0,mask_1\n1,0,1\n1,0,0", 'row 2, column "mask_0": mask_0 to mask_1 are all 0'],
  ["state_0,mask_0,mask_1,mask_2\n1,0,1,1", "but the policy has 2 actions"],
])("states that would get a misplaced or empty answer are refused: %j", async (text, message) => {
  await expect(readStates(save(text), { actions: 2 })).rejects.toThrow(message);
});

test("a table for a policy with no features has only rows, and perhaps masks", async () => {
  const readStateless = (text) => readStates(save(text), { stateless: true });
  expect(await readStateless("name,class\na,1\nb,2")).toMatchObject({ rows: 2, stateSize: 0 });
  expect((await readStateless("mask_0,mask_1\n0,1")).mask).toEqual(Uint8Array.of(0, 1));
  await expect(readStates(save("f0,f1\n1,2"))).rejects.toThrow('--map "state_*=PREFIX*"');
});

test.each(["state_0,state_1\n1,1\n,\n2,2\n", "id,state_0\na,1\nb,\nc,2\n"])(
  "an empty state in %j would shift the answers for later rows",
  async (text) => {
    await expect(readStates(save(text))).rejects.toThrow("row 2");
  },
);

test("a catalog gathers an item's skills, and refuses to choose between two difficulties", async () => {
  const text =
    "\uFEFFContent ID;Skills;Difficulty;Title\r\n007;add;1,5;NA\r\n007;sub;;\r\nq;;hard;\r\n";
  expect(await readCatalog(save(text))).toEqual([
    { id: "007", skills: ["add", "sub"], difficulty: 1.5, title: "NA" },
    { id: "q", skills: [], difficulty: 3 },
  ]);
  await expect(readCatalog(save(`${text}007;add;2;\r\n`))).rejects.toThrow(
    'row 4, column "Difficulty"',
  );
});

test("a graph's cell may list several skills, or none", async () => {
  expect(await readPrerequisites(save("skill,prerequisite\nadd,\nmul,add;count"))).toEqual([
    { prerequisite: "add", skill: "mul" },
    { prerequisite: "count", skill: "mul" },
  ]);
});

const rowsOf = (from, to) =>
  `student_id,action,reward\n${Array.from({ length: to - from }, (_, index) => `${index % 40}${from ? ".0" : ""},0,${from + index}`).join("\n")}`;

function readInBatches(path) {
  return withLogFiles(path, {}, async (files) => {
    const batches = [];
    for await (const batch of files.batches({ cells: 300 }))
      batches.push({ ...plain(batch), rows: [...batch.sourceRow] });
    return batches;
  });
}

test("batches hold every row once, and each learner whole", async () => {
  const batches = await readInBatches(
    saveAll({ "a.csv": rowsOf(0, 120), "b.csv": `\n${rowsOf(120, 240)}` }),
  );
  expect(batches.length).toBeGreaterThan(2);
  expect(batches.flatMap(({ learner }) => [...new Set(learner)])).toHaveLength(40);
  expect(batches.flatMap(({ reward }) => reward).sort((a, b) => a - b)).toEqual([
    ...Array(240).keys(),
  ]);
  for (const { rows, reward } of batches) expect(rows).toEqual(reward.map((value) => value + 1));
});

test("an error in a batch names the row of the file", async () => {
  const folder = saveAll({
    "a.csv": rowsOf(0, 120),
    "b.csv": rowsOf(120, 240).replace(",200", ",x"),
  });
  await expect(readInBatches(folder)).rejects.toThrow('b.csv, row 81, column "reward"');
});
