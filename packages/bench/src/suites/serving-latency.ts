/** `serving-latency [STORE]`: from an outcome to the next recommendation, in process, one at a time. */
import { Recommender } from "@lp/serve";
import { course, percentiles, policies, pupil } from "../serving/models.ts";

const [store = ":memory:"] = process.argv.slice(2);
const [warmUp, runs] = store === ":memory:" ? [2000, 4000] : [300, 500];

for (const [name, train] of Object.entries(policies)) {
  const recommender = await Recommender.open({ store, ...course, model: await train(), seed: 1 });
  const times: number[] = [];
  for (let number = 0; times.length < warmUp + runs; number++) {
    const learner = pupil(number);
    const request = (): { learner: string; time: number } => ({
      learner: `${name} ${number}`,
      time: learner.time,
    });
    let decision = await recommender.recommend(request());
    for (let step = 0; step < 100; step++) {
      if (learner.left) learner.nextSession();
      const {
        outcome: score,
        completed = 1,
        timeOnTask,
      } = learner.respond({ item: decision.item, eventType: decision.eventType });
      const start = performance.now();
      await recommender.record({ decisionId: decision.decisionId, score, completed, timeOnTask });
      decision = await recommender.recommend(request());
      times.push(performance.now() - start);
    }
  }
  console.log(`${name}: ${percentiles(times.slice(warmUp))}`);
  await recommender.close();
}
