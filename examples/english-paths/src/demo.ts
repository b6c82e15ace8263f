/** A short run of the experiment, on one seed and without the ablations. */
import { useBackend } from "@lp/tensor";
import { type Name, type Result, runSeed } from "./experiment.ts";
import { summarize } from "./summary.ts";

await useBackend();
const names: Name[] = [
  "Logging policy",
  "Rule-based",
  "CF",
  "DQN",
  "DQN on PPO's network",
  "Greedy forecast",
  "PPO",
];
const results: Result[] = [];
console.log("Simulating 816 learners of English, and fitting a state encoder to their log…");
for await (const result of runSeed(1, names, { learners: 816, rounds: 50, onlineRounds: 3 })) {
  results.push(result);
  console.log(
    `${result.name}: ${result.paths.masteryGain.toFixed(2)} units of mastery in a session`,
  );
}
console.log(`\n${summarize(results, names)}`);
console.log("\nThis is one seed and half the training. `pnpm full` runs the whole experiment.");
