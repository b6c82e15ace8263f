import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadModel, saveModel } from "@lp/pipeline/node";
import { beforeEach, expect, test } from "vitest";

const model = {
  kind: "offline",
  weights: Float32Array.of(9, 0.1, -2).subarray(1),
  limit: Infinity,
  names: ["__proto__", "$array"],
};
let folder = "";
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "lp-"));
  return () => rmSync(folder, { recursive: true });
});

test("a model comes back whole, beside the user's other files", async () => {
  writeFileSync(join(folder, "notes.txt"), "mine");
  await saveModel(folder, model, { "report.html": "hello" });
  expect((await loadModel(folder, "offline")).model).toEqual(model);
  expect(readdirSync(folder).sort()).toEqual(["lp-model.json", "notes.txt", "report.html"]);
});

test("a failed save leaves the earlier model whole", async () => {
  await saveModel(folder, model);
  mkdirSync(join(folder, "report.html"));
  await expect(saveModel(folder, { kind: "paths" }, { "report.html": "" })).rejects.toThrow();
  expect((await loadModel(folder, "offline")).model).toEqual(model);
  expect(readdirSync(folder).sort()).toEqual(["lp-model.json", "report.html"]);
});

test.each([
  ["cut short", (text) => text.slice(0, -20), /damaged/],
  ["altered", (text) => text.replace("Infinity", "-Infinity"), /damaged/],
  ["null", () => "null", /damaged/],
  ["of no format", (text) => text.replace('"formatVersion":1,', ""), /damaged/],
  ["newer", () => '{"formatVersion":2,"model":{"$array":"Float16Array"}}', /Upgrade/],
])("a file that is %s is refused", async (_, change, message) => {
  await saveModel(folder, model);
  const file = join(folder, "lp-model.json");
  writeFileSync(file, change(readFileSync(file, "utf8")));
  await expect(loadModel(folder, "offline")).rejects.toThrow(message);
});

test("a missing model and one of another kind are refused", async () => {
  await expect(loadModel(folder, "paths")).rejects.toThrow(/holds no model/);
  await saveModel(folder, model);
  await expect(loadModel(folder, "paths")).rejects.toThrow(/kind "offline"/);
});

test.each([new Int16Array(1), new Map(), new Set()])(
  "what could not be read back is not saved: %o",
  async (weights) => {
    await expect(saveModel(folder, { ...model, weights })).rejects.toThrow(
      /"weights" is a \w+, which cannot be saved/,
    );
  },
);
