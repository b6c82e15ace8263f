import { expect, test } from "vitest";
import { readLog } from "../src/read-log.ts";

const read = (content) => readLog(new File([content], "log.csv"));
const clean = `student_id,action,reward,step,terminal,state_1,state_0
__proto__,hint,0.5,0,0,7,1000
__proto__,skip,-1e-2,1,1,8,1001
`;

test("reads each column, with features in numerical order", async () => {
  const log = await read(clean);
  expect(log.learner.values).toEqual(["__proto__"]);
  expect(log.action.values).toEqual(["hint", "skip"]);
  expect([...log.reward]).toEqual([0.5, -0.01]);
  expect([...log.terminal]).toEqual([0, 1]);
  expect([...log.state]).toEqual([1000, 7, 1001, 8]);
});

test("reads which actions were available", async () => {
  const log = await read("student_id,action,reward,mask_1,mask_0\na,0,1,false,1\nb,1,1,1,0");
  expect([...log.mask]).toEqual([1, 0, 0, 1]);
});

test.each([
  ["a byte-order mark and CRLF", `\uFEFF${clean.replaceAll("\n", "\r\n")}`],
  ["mixed line ends", clean.replace("\n", "\r\n")],
  ["semicolons", clean.replaceAll(",", ";")],
  ["tabs", clean.replaceAll(",", "\t")],
  ["spaces and capitals", clean.replaceAll(",", " , ").replace("student_id", "Student ID")],
  ["empty rows", `\n${clean},,,,,,\n\n`],
])("%s change nothing", async (_, content) => {
  expect(await read(content)).toEqual(await read(clean));
});

test.each([
  ["", "no rows"],
  [clean.replace("reward", "score"), 'column "reward": there is no such column'],
  [clean.replace("0.5", ""), 'row 1, column "reward": found ""'],
  [clean.replace("0.5", '"0,5"'), 'found "0,5"'],
  [clean.replace("0.5", "0,5"), "row 1: it has 8 values"],
  [clean.replace("skip", '"skip'), "row 2"],
  [clean.replace(",1,1,", ",1,2,"), 'row 2, column "terminal"'],
  [clean.replace("state_0", "state_2"), 'column "state_0"'],
  [clean.replace("state_0", "propensity_0"), "Add that as a propensity column"],
  [clean.replace("step", "reward"), "appears twice"],
  [Buffer.from(`\uFEFF${clean}`, "utf16le"), "not UTF-8"],
])("bad file %# gets a message that names the cause", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});
