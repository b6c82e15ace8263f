/** `serving-memory [LEARNERS]`: resident memory as new learners each get an item and answer it. */
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Recommender } from "@lp/serve";
import { inParallel } from "../serving/client.ts";
import { course } from "../serving/models.ts";

const [learners = 1_000_000] = process.argv.slice(2).map(Number);
const folder = mkdtempSync(join(tmpdir(), "lp-serving-"));
const store = join(folder, "store.db");
const recommender = await Recommender.open({ store, ...course });
const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6)} MB`;
try {
  await inParallel(learners, 256, async (learner) => {
    const { decisionId } = await recommender.recommend({ learner });
    await recommender.record({ decisionId, correct: learner % 3 > 0 });
    if ((learner + 1) % (learners / 10) > 0) return;
    const memory = `${megabytes(process.memoryUsage.rss())} resident, ${megabytes(statSync(store).size)} on disk`;
    console.log(`${learner + 1} learners: ${memory}`);
  });
} finally {
  await recommender.close();
  rmSync(folder, { recursive: true });
}
