/**
 * `pnpm bench ppo-speed [ROLLOUTS] [SEED]`: CartPole with Stable-Baselines3's defaults and 16
 * environments, beside Stable-Baselines3, each on one thread.
 * The score is the mean return of the sampled policy.
 */
import { ActorCritic, play, trainPpo, vectorScorer } from "@lp/ppo";
import { useBackend } from "@lp/tensor";
import { runPeer } from "../peer.ts";
import { CartPole } from "../ppo/cart-pole.ts";
import { time } from "../timing.ts";

const [rollouts = 4, seed = 1] = process.argv.slice(2).map(Number);
const steps = rollouts * 16 * 2048;
const backend = await useBackend("simd", { threads: 1 });
const environments = Array.from({ length: 16 }, () => new CartPole());
const policy = new ActorCritic(vectorScorer({ stateSize: 4, actions: 2 }), seed);
const train = (): Promise<unknown> =>
  trainPpo(policy, environments, { steps, rolloutSteps: 2048, seed });
const seconds = (await time(train, 1, 0)) / 1000;
const returns = await play(policy, environments, { episodes: 96, seed });
const score = returns.reduce((sum, value) => sum + value) / returns.length;

const peer = runPeer<{ version: string; seconds: number; score: number }>(
  "ppo_cartpole",
  steps,
  1,
  seed,
);
const row = (result: { seconds: number; score: number }): object => ({
  "steps/s": Math.round(steps / result.seconds),
  "speed-up": Number((peer.seconds / result.seconds).toFixed(1)),
  score: Math.round(result.score),
});
console.table({
  [`@lp/ppo (${backend.name})`]: row({ seconds, score }),
  [`Stable-Baselines3 ${peer.version}`]: row(peer),
});
