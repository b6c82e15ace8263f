/** `serving-shapes`: tiny and huge catalogs, and a learner's first request after a restart. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type CatalogItem, Random } from "@lp/core";
import { Recommender } from "@lp/serve";
import { course, percentiles, policies } from "../serving/models.ts";

const random = Random.fromSeed(1);
const answer = (recommender: Recommender, decisionId: string): Promise<unknown> =>
  recommender.record({ decisionId, correct: random.uniform() < 0.75 });

async function timeCatalog(items: number, skills: number): Promise<string> {
  const catalog: CatalogItem[] = Array.from({ length: items }, (_, item) => ({
    id: `item ${item}`,
    skills: [`skill ${item % skills}`],
    difficulty: random.uniform(),
  }));
  const recommender = await Recommender.open({ store: ":memory:", catalog, seed: 1 });
  const times: number[] = [];
  for (let round = 0; round < 3000; round++) {
    const start = performance.now();
    const { decisionId } = await recommender.recommend({ learner: Math.floor(round / 100) });
    await answer(recommender, decisionId);
    times.push(performance.now() - start);
  }
  await recommender.close();
  return percentiles(times.slice(1000));
}

for (const [items, skills] of [
  [7, 2],
  [20_000, 200],
  [20_000, 1],
  [20_000, 20_000],
])
  console.log(
    `cold start, ${items} items in ${skills} skills: ${await timeCatalog(items, skills)}`,
  );

const folder = mkdtempSync(join(tmpdir(), "lp-serving-"));
const store = join(folder, "store.db");
const lengths = [10, 200, 20_000];
try {
  const school = await Recommender.open({ store, ...course, seed: 1 });
  // Each learner is named for the length of their history, which is stored many events at a time.
  for (const learner of lengths) {
    for (let done = 0; done < learner; done += 200) {
      const batch = await Promise.all(
        Array.from({ length: Math.min(200, learner) }, () => school.recommend({ learner })),
      );
      await Promise.all(batch.map(({ decisionId }) => answer(school, decisionId)));
    }
  }
  await school.close();
  for (const [name, train] of Object.entries(policies)) {
    const recommender = await Recommender.open({ store, model: await train() });
    const times: string[] = [];
    for (const learner of lengths) {
      const start = performance.now();
      await recommender.recommend({ learner });
      times.push(`${learner} events ${(performance.now() - start).toFixed(1)} ms`);
    }
    console.log(`${name}, first request after a restart: ${times.join(", ")}`);
    await recommender.close();
  }
} finally {
  rmSync(folder, { recursive: true });
}
