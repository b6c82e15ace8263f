import { listen, promote } from "@lp/serve";
import { useBackend } from "@lp/tensor";
import { expect, onTestFinished, test } from "vitest";
import { httpClient } from "../../bench/src/serving/client.ts";
import { rollOut, teach, train } from "../../bench/src/serving/loop.ts";
import { course, pupil } from "./school.ts";
import { open } from "./setup.ts";

test("from no model, serving, training and promoting raise the true gain round after round", async () => {
  await useBackend("simd", { threads: 1 });
  const recommender = await open(course);
  const service = await listen(recommender, { port: 0 });
  const school = { recommender, client: httpClient(service.url), pupil, served: 0 };
  onTestFinished(service.close);
  const options = { cql: { steps: 400, hidden: 32, batchSize: 128, members: 3 }, boldness: [0.4] };

  const models = [];
  const gains = [...(await teach(school, 900)).values()];
  for (const learners of [900, 400]) {
    models.push(await train(school, options));
    const changes = await rollOut(school, models.at(-1), { batch: 400, looks: 3 });
    expect(changes.at(-1)).toMatchObject({
      verdict: "deploy",
      action: "deploy",
      override: undefined,
    });
    gains.push((await teach(school, learners)).get(changes[0].version));
  }
  for (const round of [1, 2]) {
    const [before, after] = gains.slice(round - 1);
    expect(after.mean - before.mean).toBeGreaterThan(3 * Math.hypot(before.error, after.error));
  }

  // The first model beat the cold start, which wrote much of the store. It is still no step forward.
  const { serving, earlier } = recommender.state.rollout;
  const again = await promote(recommender.store, models[0]);
  expect(again).toMatchObject({ serving, change: { action: "refuse" } });
  expect(again.change.improvement.value).toBeLessThan(0);
  for (const policy of [...earlier, serving]) {
    const readings = await recommender.store.registry.readings(policy, 100);
    expect(readings.length).toBeGreaterThan(2);
    expect(
      readings.flatMap(({ gauges }) => Object.values(gauges).filter(({ active }) => active)),
    ).toEqual([]);
  }
}, 600_000);
