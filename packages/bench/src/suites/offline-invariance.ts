/** How far changes that should not matter move the policy's true value, beside a change of seed. */
import { type DecisionColumns, type LearningEvent, Random } from "@lp/core";
import { trainOffline } from "@lp/pipeline";
import {
  decisionColumns,
  simulateDecisions,
  simulateHistories,
  tabularProblem,
  tutoringPlatform,
} from "@lp/simulator";
import { useBackend } from "@lp/tensor";
import { trainAndGrade } from "../offline/tabular.ts";
import { truthOf } from "../offline/tutoring.ts";

async function show(label: string, ...runs: (() => Promise<number>)[]): Promise<void> {
  const values: string[] = [];
  for (const run of runs) values.push((await run()).toFixed(3));
  console.log(`| ${label} | ${values.join(", ")} |`);
}

await useBackend("simd", { threads: 1 });

const problem = tabularProblem("prerequisites");
const log = decisionColumns(simulateDecisions(problem, { learners: 10_000 }));
const shift = (state: ArrayLike<number>): Float64Array =>
  Float64Array.from(state, (value, cell) => value + (cell % log.stateSize === 0 ? 1000 : 0));
const exact =
  (columns: DecisionColumns, seed = 1, toLogged?: typeof shift) =>
  async (): Promise<number> =>
    (await trainAndGrade(problem, columns, { seed }, toLogged)).trueImprovement;
const renamed = (prefix: string): DecisionColumns => ({
  ...log,
  learner: { ...log.learner, values: log.learner.values.map((name) => prefix + name) },
});

await show("Seeds", ...[1, 2, 3, 4].map((seed) => exact(log, seed)));
await show("Rewards × 100", exact({ ...log, reward: log.reward.map((reward) => 100 * reward) }));
await show("A feature + 1,000", exact({ ...log, state: shift(log.state) }, 1, shift));
await show("Learners renamed", ...["a", "b", "c"].map((prefix) => exact(renamed(prefix))));

const platform = tutoringPlatform();
const events = [...simulateHistories(platform, { learners: 1000, sessions: 3 })].flat();
const rolledOut =
  (source: LearningEvent[], seed = 1) =>
  async (): Promise<number> =>
    (await truthOf(platform, (await trainOffline(source, { seed })).model, 1500, 3)).return
      .difference;

await show("Event log: seeds", ...[1, 2, 3].map((seed) => rolledOut(events, seed)));
await show("Event log: rows shuffled", rolledOut(Random.fromSeed(1).shuffle([...events])));
