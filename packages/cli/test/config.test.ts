import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { z } from "zod";
import { readConfig } from "../src/config.ts";
import { scratch } from "./lp.ts";

const path = scratch()("config.json");
const schema = z.strictObject({
  gamma: z.number().max(1).default(0.95),
  cql: z.strictObject({ learningRate: z.number().optional() }).optional(),
});

function read(text) {
  writeFileSync(path, text);
  return readConfig(path, schema);
}

test("with no file, the settings are the defaults", async () => {
  expect(await readConfig(undefined, schema)).toEqual({ gamma: 0.95 });
});

test("a BOM and CRLF change nothing", async () => {
  expect(await read('\uFEFF{\r\n"gamma": 0.5\r\n}\r\n')).toEqual({ gamma: 0.5 });
});

test.each([
  ['{ "gama": 1 }', 'Unknown key "gama". Did you mean "gamma"?'],
  ['{ "cql": { "learning_rate": 1 } }', 'Did you mean "cql.learningRate"?'],
  ['{ "learningRate": 1 }', 'Did you mean "cql.learningRate"?'],
  ['{ "discount": 1 }', "The keys there are gamma, cql."],
  ['{ "gamma": "0,9" }', /"gamma": .*got "0,9"/],
  ['{\n"gamma": 1,\n}', /line 3: .*no comma after a last entry/],
  ["", "is empty"],
])("%j is refused", async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});
