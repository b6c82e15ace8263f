import { agentMethod } from "./methods/method.ts";
import { type ModelName, models, newAgent } from "./models.ts";
import { type OnlineRound, onlinePhase } from "./online.ts";
import { byLogger, byMethod, byOracle, followPaths, type PathResults } from "./paths.ts";
import { type RankingResults, rankingTest } from "./ranking.ts";
import { World } from "./world.ts";

export const references = { "Logging policy": byLogger, "One-step oracle": byOracle };
export type Name = ModelName | keyof typeof references;

/** One method on one seed. */
export interface Result {
  name: Name;
  seed: number;
  paths: PathResults;
  ranking?: RankingResults;
  curve?: number[];
  /** For PPO: its online phase, and the test once more after it. */
  online?: { rounds: OnlineRound[]; after: PathResults };
}

export interface Size {
  learners: number;
  rounds: number;
  onlineRounds: number;
}

/** Trains and tests each named method on one seed's learners. */
export async function* runSeed(
  seed: number,
  names: readonly Name[],
  size: Size,
): AsyncGenerator<Result> {
  if (names.length === 0) return;
  const world = new World(seed, size.learners);
  const { cases } = world;
  const yardstick = await newAgent(world);
  const testRanking = await rankingTest(cases, agentMethod(yardstick));

  for (const name of names) {
    if (name === "Logging policy" || name === "One-step oracle") {
      yield { name, seed, paths: await followPaths(cases, yardstick, references[name]) };
      continue;
    }
    const { method, curve, agent } = await models[name](world, size.rounds);
    const testPaths = async (): Promise<PathResults> =>
      followPaths(cases, yardstick, await byMethod(method, cases));
    const result: Result = {
      name,
      seed,
      curve,
      paths: await testPaths(),
      ranking: await testRanking(method),
    };
    if (name === "PPO" && agent) {
      const rounds = await onlinePhase(agent, { seed, rounds: size.onlineRounds, learners: 100 });
      result.online = { rounds, after: await testPaths() };
    }
    agent?.dispose();
    yield result;
  }
  yardstick.dispose();
  world.dispose();
}
