// Writes the fixtures of a new format into the folder that is named. See docs/models.md.
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Random } from "@lp/core";
import { Accumulator } from "@lp/ope";
import { trainOffline, trainPaths } from "@lp/pipeline";
import { saveModel } from "@lp/pipeline/node";
import { promote, Recommender, readEvents, rollBack } from "@lp/serve";
import {
  decisionColumns,
  englishCourse,
  SimulatedLearner,
  simulateDecisions,
  tabularProblem,
} from "@lp/simulator";
import { useBackend } from "@lp/tensor";
import { accumulatorOutputs, modelOutputs, storeOutputs } from "./outputs.ts";

const folder = process.argv[2];
const scratch = mkdtempSync(join(tmpdir(), "lp-formats-"));
const write = (name, value) => writeFileSync(join(folder, name), `${JSON.stringify(value)}\n`);
mkdirSync(folder); // It fails if the folder exists, as a format's fixtures never change.
await useBackend("simd", { threads: 1 });

const platform = englishCourse();
const isTaught = (skill) => /^(vocabulary|grammar|reading)_0[12]$/.test(skill);
const catalog = platform.catalog.filter(({ skills }) => skills.every(isTaught));
const prerequisites = platform.prerequisites.filter(
  (link) => isTaught(link.prerequisite) && isTaught(link.skill),
);
const day = 86_400_000;

/** Gives each learner `steps` items, in one session. */
async function teach(recommender, pupils, steps) {
  for (let step = 0; step < steps; step++) {
    for (const pupil of pupils) {
      const time = Math.round(pupil.time);
      const { decisionId, item, eventType } = await recommender.recommend({
        learner: pupil.id,
        time,
        course: "english",
      });
      const { outcome: correct, hints, timeOnTask } = pupil.respond({ item, eventType });
      await recommender.record({ decisionId, correct, completed: true, hints, timeOnTask });
    }
  }
}
const pupilsFrom = (first, count) =>
  Array.from({ length: count }, (_, n) => SimulatedLearner.create(platform, first + n));

const school = await Recommender.open({ store: ":memory:", catalog, prerequisites, seed: 1 });
const cohort = pupilsFrom(0, 80);
await teach(school, cohort, 8);
for (const pupil of cohort) pupil.time += day;
await teach(school, cohort, 6);
const served = await readEvents(school.store);
await school.close();
const plain = served.map(
  ({ learner, item, time, skills, eventType, outcome, hints, timeOnTask }) => ({
    learner,
    item,
    time,
    skills,
    eventType,
    outcome,
    hints,
    timeOnTask,
  }),
);

const offline = {
  cql: { steps: 200, hidden: 8, batchSize: 64, members: 2 },
  split: { validation: 0.2, test: 0.3 },
  boldness: [0.5],
  resamples: 0,
};
const paths = {
  encoder: { stateSize: 8, resourceSize: 4, maxSteps: 30, transitionSteps: 10 },
  pathLength: 4,
  ppo: { steps: 2048 },
};
const decisions = decisionColumns(simulateDecisions(tabularProblem(1), { learners: 200 }));
const models = {
  "offline-events": await trainOffline(plain, offline),
  "offline-decisions": await trainOffline(decisions, offline),
  paths: await trainPaths(plain, { catalog, prerequisites, config: paths }),
  "paths-without-graph": await trainPaths(plain, { catalog: catalog.slice(1), config: paths }),
};
for (const [name, { model }] of Object.entries(models)) await saveModel(join(folder, name), model);

// The store's model chooses among the server's own moves, and goes through every kind of change.
const { model } = await trainOffline(served, offline);
const file = join(scratch, "store.db");
const guardrails = {
  decisions: 6,
  learners: 3,
  calibration: 1,
  patience: 1,
  ordinary: { evidence: 1 },
};
const service = await Recommender.open({
  store: file,
  catalog,
  prerequisites,
  guardrails,
  seed: 1,
});
const pupils = pupilsFrom(100, 6);
const change = async (options) => {
  await (options ? promote(service.store, model, options) : rollBack(service.store));
  await service.refresh();
};
await teach(service, pupils, 3);
await change({});
await change({ shadow: true });
await teach(service, pupils, 1);
await change({ override: "A first try" });
await teach(service, pupils, 2);
await change();
await change({ share: 0.5, override: "A pilot" });
await teach(service, pupils, 2);
const goal = ["reading_02"];
const allowed = catalog.slice(0, 6).map(({ id }) => id);
const retry = {
  learner: pupils[0].id,
  requestId: "r1",
  time: Math.round(pupils[0].time),
  goal,
  allowed,
  steps: 2,
};
await service.recommend(retry);
await service.close();
copyFileSync(file, join(folder, "store.db"));

const random = Random.fromSeed(1);
const episodes = Array.from({ length: 12 }, (_, n) => ({
  learner: `learner ${n % 8}`,
  steps: [0, 1].map(() => ({
    action: random.integer(2),
    reward: random.integer(3),
    propensity: 0.5,
    targetProbs: [0.8, 0.2],
    q: [0.9, 1.2],
  })),
}));
const accumulator = new Accumulator({ gamma: 0.9 }).add(episodes).toJSON();
write("accumulator.json", accumulator);

const { state, stateSize } = decisions;
const inputs = {
  goal,
  histories: cohort.slice(0, 6).map(({ id }) => plain.filter(({ learner }) => learner === id)),
  states: [0, 1, 2, 3, 4, 5].map((row) => [
    ...state.subarray(row * stateSize, (row + 1) * stateSize),
  ]),
  learners: [...pupils.map(({ id }) => id), "newcomer"],
  retry,
  later: Math.round(Math.max(...pupils.map(({ time }) => time))),
  episodes: episodes.slice(0, 2),
};
write("inputs.json", inputs);

const outputs = {
  store: await storeOutputs(file, inputs),
  accumulator: accumulatorOutputs(accumulator, inputs),
};
for (const [name, outputsOf] of Object.entries(modelOutputs))
  outputs[name] = await outputsOf(join(folder, name), inputs);
write("outputs.json", outputs);
rmSync(scratch, { recursive: true });
