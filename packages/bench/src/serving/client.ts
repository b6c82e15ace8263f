import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import type { Decision, Receipt, Recommender } from "@lp/serve";

/** What a platform calls: a recommender itself, or one behind HTTP. */
export type Client = Pick<Recommender, "recommend" | "record">;

/** A client on `node:http`, since `fetch` would cost more than the service that it measures. */
export function httpClient(url: string): Client & { close(): void } {
  const agent = new Agent({ keepAlive: true });
  const { hostname, port } = new URL(url);
  const post = <Answer>(path: string, body: object): Promise<Answer> =>
    new Promise((resolve, reject) => {
      request({ agent, hostname, port, path, method: "POST" }, (response) => {
        json(response).then((answer) => {
          if (response.statusCode === 200) resolve(answer as Answer);
          else reject(new Error(`${response.statusCode}: ${JSON.stringify(answer)}`));
        }, reject);
      })
        .on("error", reject)
        .end(JSON.stringify(body));
    });
  return {
    recommend: (body) => post<Decision>("/v1/recommend", body),
    record: (body) => post<Receipt>("/v1/outcomes", body),
    close: () => agent.destroy(),
  };
}

/** Runs `job` for 0 up to `count`, `width` at a time. */
export async function inParallel(
  count: number,
  width: number,
  job: (index: number) => Promise<void>,
): Promise<void> {
  let next = 0;
  const lanes = Array.from({ length: width }, async () => {
    while (next < count) await job(next++);
  });
  await Promise.all(lanes);
}
