/** `closed-loop [LEARNERS] [ROUNDS] [SEED]`: serves simulated learners, trains and promotes. */
import { promote, Recommender, rollBack } from "@lp/serve";
import { SimulatedLearner, tutoringPlatform } from "@lp/simulator";
import { useBackend } from "@lp/tensor";
import { rollOut, type School, teach, train } from "../serving/loop.ts";

const [learners = 6000, rounds = 2, seed = 1] = process.argv.slice(2).map(Number);
await useBackend("simd", { threads: 1 });
const platform = tutoringPlatform();
const { catalog, prerequisites } = platform;
const recommender = await Recommender.open({ store: ":memory:", catalog, prerequisites, seed });
const pupil = (number: number): SimulatedLearner => SimulatedLearner.create(platform, number, seed);
const school: School = { recommender, client: recommender, pupil, served: 0 };

const models = [];
for (let round = 0; ; round++) {
  for (const [policy, { mean, error }] of await teach(
    school,
    round < rounds ? learners : learners / 3,
  )) {
    console.log(
      `${policy} serves: true gain ${mean.toFixed(2)} ± ${error.toFixed(2)} logits a session`,
    );
  }
  if (round === rounds) break;
  models.push(await train(school, { seed, catalog }));
  for (const { action, verdict, reasons } of await rollOut(school, models[round], {
    batch: learners / 2,
    looks: 4,
  })) {
    console.log(`  ${verdict}, so ${action}: ${reasons?.[0]}`);
  }
  if (recommender.state.rollout.candidate) await rollBack(recommender.store);
  await recommender.refresh();
}
if (recommender.state.rollout.earlier.length > 1) {
  const { change } = await promote(recommender.store, models[0]);
  console.log(
    `The first model again: ${change.verdict}, so ${change.action}. ${change.reasons?.[0]}`,
  );
}
for (const policy of [...recommender.state.rollout.earlier, recommender.state.rollout.serving]) {
  const readings = await recommender.store.registry.readings(policy, 10_000);
  const alarms = readings.flatMap(({ gauges }) =>
    Object.entries(gauges).flatMap(([name, { active }]) => (active ? name : [])),
  );
  console.log(
    `${policy}: ${alarms.length} alarms in ${readings.length} windows`,
    ...new Set(alarms),
  );
}
await recommender.close();
