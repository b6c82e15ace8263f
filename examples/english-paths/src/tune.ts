/**
 * `pnpm tune [FAMILY…]` tries a grid of settings for each family of methods. It uses seed 0, whose
 * learners the experiment never meets, and ranks by the experiment's own measure, mastery gain.
 */
import { useBackend } from "@lp/tensor";
import { dqn, filtering, type Model, newAgent, ppo, rules } from "./models.ts";
import { byMethod, followPaths } from "./paths.ts";
import { World } from "./world.ts";

function grid<Name extends string>(
  choices: Record<Name, number[]>,
  model: (settings: Record<Name, number>) => Model,
): [Record<Name, number>, Model][] {
  const all = Object.entries<number[]>(choices).reduce(
    (partial, [name, values]) =>
      partial.flatMap((one) => values.map((value) => ({ ...one, [name]: value }))),
    [{} as Record<Name, number>],
  );
  return all.map((settings) => [settings, model(settings)]);
}

const learning = { gamma: [0.5, 0.9], learningRate: [0.001, 0.003, 0.01] };
const families = {
  rules: grid({ passMark: [0.6, 0.8], forward: [2, 6, 12, 24], back: [8, 24, 48, 96] }, rules),
  cf: grid({ neighbors: [30, 150], recency: [0.8, 1], negative: [-0.5, 0, 1] }, filtering),
  dqn: grid(learning, (settings) => dqn(settings, false)),
  "dqn-shared": grid(learning, (settings) => dqn(settings, true)),
  ppo: grid(learning, ({ gamma, learningRate: rate }) =>
    ppo({ agent: { gamma }, learningRate: [rate, rate / 10] }),
  ),
};

await useBackend("simd", { threads: 1 });
const wanted = process.argv.slice(2);
const world = new World(0);
const yardstick = await newAgent(world);
for (const [family, trials] of Object.entries(families)) {
  if (wanted.length > 0 && !wanted.includes(family)) continue;
  const rows = [];
  for (const [settings, model] of trials) {
    const { method } = await model(world, 100);
    const { masteryGain } = await followPaths(
      world.cases,
      yardstick,
      await byMethod(method, world.cases),
    );
    rows.push({ family, ...settings, masteryGain: Number(masteryGain.toFixed(3)) });
  }
  console.table(rows.sort((a, b) => b.masteryGain - a.masteryGain));
}
