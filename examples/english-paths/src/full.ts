/**
 * `pnpm full [FILE]` runs the whole experiment. Each result is added to FILE as it comes, so a run
 * that was stopped carries on from there. Delete the file to start afresh.
 */
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { useBackend } from "@lp/tensor";
import { type Name, type Result, references, runSeed } from "./experiment.ts";
import { models } from "./models.ts";
import { summarize } from "./summary.ts";

const [file = "out/results.jsonl"] = process.argv.slice(2);
mkdirSync(dirname(file), { recursive: true });
const lines = readFileSync(file, { encoding: "utf8", flag: "a+" }).split("\n");
const results = lines.filter(Boolean).map((line) => JSON.parse(line) as Result);
const names = [...Object.keys(models), ...Object.keys(references)] as Name[];

await useBackend("simd", { threads: 1 });
// The ablations come last, so that a run cut short still has the main comparison on every seed.
for (const ablations of [false, true]) {
  const group = names.filter((name) => name.startsWith("PPO-w/o") === ablations);
  for (const seed of [1, 2, 3, 4, 5]) {
    const missing = group.filter(
      (name) => !results.some((one) => one.name === name && one.seed === seed),
    );
    for await (const result of runSeed(seed, missing, {
      learners: 816,
      rounds: 100,
      onlineRounds: 10,
    })) {
      appendFileSync(file, `${JSON.stringify(result)}\n`);
      results.push(result);
      console.error(
        `Seed ${seed}, ${result.name}: mastery gain ${result.paths.masteryGain.toFixed(2)}`,
      );
    }
  }
}
console.log(summarize(results, names));
