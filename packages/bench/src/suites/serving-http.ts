/** `serving-http [POSTGRES_URL]`: the built `lp serve` under load from this process, with durable writes. */
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { saveModel } from "@lp/pipeline/node";
import type { Model } from "@lp/serve";
import { httpClient, inParallel } from "../serving/client.ts";
import { percentiles, policies } from "../serving/models.ts";
import { lp, startServer } from "../serving/process.ts";

const folder = mkdtempSync(join(tmpdir(), "lp-serving-"));
const [store = join(folder, "store.db")] = process.argv.slice(2);
const [catalog, graph, model] = ["catalog.csv", "graph.csv", "model"].map((name) =>
  join(folder, name),
);
spawnSync(process.execPath, [
  lp,
  "simulate",
  "english",
  "--learners",
  "1",
  "--catalog-out",
  catalog,
  "--prerequisites-out",
  graph,
]);
await saveModel(model, (await policies["offline, from the store"]()) as Model);
const server = await startServer(
  "--store",
  store,
  "--catalog",
  catalog,
  "--prerequisites",
  graph,
  "--model",
  model,
);
const client = httpClient(server.url);
let learners = 0;

async function load(connections: number, seconds: number): Promise<string> {
  const times: number[] = [];
  const timed = async <Answer>(call: () => Promise<Answer>): Promise<Answer> => {
    const start = performance.now();
    return call().finally(() => times.push(performance.now() - start));
  };
  const end = performance.now() + 1000 * seconds;
  await inParallel(connections, connections, async () => {
    for (let step = 0, learner = 0; performance.now() < end; step++) {
      if (step % 25 === 0) learner = learners++;
      const { decisionId } = await timed(() => client.recommend({ learner }));
      await timed(() => client.record({ decisionId, correct: (step + learner) % 4 > 0 }));
    }
  });
  return `${Math.round(times.length / seconds)} requests/s, ${percentiles(times)}`;
}

try {
  await load(32, 2);
  for (const connections of [1, 32])
    console.log(`${connections} connections: ${await load(connections, 3)}`);
  const training = spawn(process.execPath, [
    lp,
    "train",
    store,
    "--out",
    join(folder, "next"),
    "--steps",
    "100000",
  ]);
  const ended = once(training, "close");
  const beside = await load(32, 5);
  console.log(
    `32 connections, ${training.exitCode === null ? "while lp train runs" : "but lp train failed"}: ${beside}`,
  );
  training.kill();
  await ended;
} finally {
  client.close();
  await server.stop("SIGTERM");
  rmSync(folder, { recursive: true });
}
