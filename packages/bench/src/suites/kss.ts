/**
 * `pnpm bench kss [STEPS] [SEEDS]`: the calibration policies of KSS, and PPO with N(ℓ) as its mask
 * and E_p at the last step as its only reward, scored greedily on fresh learners.
 */
import { ActorCritic, play, trainPpo, vectorScorer } from "@lp/ppo";
import { Kss, kssReferences, scoreKssReference } from "@lp/simulator";
import { useBackend } from "@lp/tensor";
import { time } from "../timing.ts";

const [steps = 2_000_000, seeds = 3] = process.argv.slice(2).map(Number);
const episodes = 10_000;

for (const [name, reference] of Object.entries(kssReferences)) {
  console.log(`${name}: ${scoreKssReference(new Kss(), reference, episodes).toFixed(3)}`);
}

await useBackend("simd", { threads: 1 });
const environments = Array.from({ length: 64 }, () => new Kss());
const scorer = vectorScorer({ stateSize: Kss.stateSize, actions: Kss.actions });
for (let seed = 1; seed <= seeds; seed++) {
  const policy = new ActorCritic(scorer, seed);
  const train = (): Promise<unknown> =>
    trainPpo(policy, environments, {
      steps,
      seed,
      gamma: 1,
      rolloutSteps: 80,
      batchSize: 512,
      epochs: 3,
      learningRate: [6e-3, 0],
      entropyWeight: [0.15, 0.02],
    });
  const seconds = (await time(train, 1, 0)) / 1000;
  const scores = await play(policy, environments, { episodes, seed, greedy: true });
  const mean = scores.reduce((sum, score) => sum + score) / episodes;
  const error = Math.sqrt(scores.reduce((sum, score) => sum + (score - mean) ** 2, 0)) / episodes;
  console.log(
    `PPO, seed ${seed}: ${mean.toFixed(3)} ± ${error.toFixed(3)} in ${seconds.toFixed(0)} s`,
  );
  policy.dispose();
}
