import { existsSync } from "node:fs";
import { join } from "node:path";
import { loadModel } from "@lp/pipeline/node";
import { type Model, Recommender } from "@lp/serve";
import { useBackend } from "@lp/tensor";
import { type Client, httpClient } from "../serving/client.ts";
import { startServer } from "../serving/process.ts";
import { median } from "../timing.ts";
import { catalogOf } from "./logs.ts";
import type { Timings } from "./measure.ts";
import type { Shape } from "./shapes.ts";

type Open = (store: string, model?: string) => Promise<Client & { close(): unknown }>;

const rounds = 1000;
/** The folders that the command line's training leaves. */
const models = { "serve, no model": undefined, "serve offline": "offline", "serve paths": "paths" };

/** The median time to recommend and to record the outcome, with a SQLite file. */
async function timeRounds(
  shape: Shape,
  only: readonly string[],
  folder: string,
  open: Open,
): Promise<Timings> {
  const timings: Timings = {};
  for (const [feature, name] of Object.entries(models)) {
    const model = name && join(folder, name);
    if (!only.includes(feature) || (model && !existsSync(join(model, "lp-model.json")))) continue;
    const client = await open(join(folder, `${crypto.randomUUID()}.db`), model);
    const times: number[] = [];
    try {
      for (let round = 0; round < rounds; round++) {
        const start = performance.now();
        const learner = Math.floor(round / (shape.longest ?? shape.rows));
        const { decisionId } = await client.recommend({ learner });
        await client.record({ decisionId, correct: round % 3 > 0 });
        times.push(performance.now() - start);
      }
      timings[feature] = median(times);
    } catch (error) {
      timings[feature] = (error as Error).message;
    }
    await client.close();
  }
  return timings;
}

export async function timeRecommender(
  shape: Shape,
  only: readonly string[],
  folder: string,
): Promise<Timings> {
  await useBackend("simd", { threads: 1 });
  return timeRounds(shape, only, folder, async (store, path) => {
    const model =
      path === undefined ? undefined : (await loadModel<Model>(path, "offline", "paths")).model;
    return Recommender.open({ store, catalog: catalogOf(shape), model });
  });
}

export function timeHttp(shape: Shape, only: readonly string[], folder: string): Promise<Timings> {
  return timeRounds(shape, only, folder, async (store, model) => {
    const catalog = join(folder, "catalog.csv");
    const server = await startServer(
      "--store",
      store,
      "--catalog",
      catalog,
      ...(model ? ["--model", model] : []),
    );
    const client = httpClient(server.url);
    const close = (): Promise<unknown> => {
      client.close();
      return server.stop("SIGTERM");
    };
    return { ...client, close };
  });
}
