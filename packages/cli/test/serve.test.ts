import { readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { httpClient, inParallel } from "../../bench/src/serving/client.ts";
import { startServer } from "../../bench/src/serving/process.ts";
import { lp, lpJson, scratch } from "./lp.ts";

const file = scratch();

test("serve, train from the store, promote, roll back, export and erase, with no restart", async () => {
  writeFileSync(file("catalog.csv"), "content_id,skills,difficulty\na,x,1\nb,x,2\nc,y,1\nd,y,3\n");
  const store = ["--store", file("store.db")];
  const server = await startServer(...store, "--catalog", file("catalog.csv"));
  onTestFinished(async () => void (await server.stop("SIGKILL")));
  const client = httpClient(server.url);
  await inParallel(40, 20, async (number) => {
    for (let turn = 0; turn < 5; turn++) {
      const { decisionId } = await client.recommend({ learner: `Marguerite ${number}` });
      await client.record({ decisionId, correct: (number + turn) % 3 > 0 });
    }
  });
  client.close();
  const policy = async () => (await (await fetch(`${server.url}/health`)).json()).policy;
  const serves = (version) =>
    vi.waitFor(async () => expect(await policy()).toBe(version), {
      timeout: 60_000,
      interval: 250,
    });

  const report = lpJson("train", file("store.db"), "--out", file("model"), "--steps", "10");
  expect(report.log).toMatchObject({ decisions: 200, propensities: "logged" });
  const { encoder } = JSON.parse(readFileSync(file("model", "lp-model.json"))).model.encoding.model;
  expect(encoder.difficulty.catalogMean).toBeGreaterThan(1); // The store's catalog was used.
  writeFileSync(file("log.jsonl"), lp("serve", "export", ...store).stdout);
  const [direct, exported] = ["store.db", "log.jsonl"].map((log) =>
    lpJson("evaluate", file(log), "--policy", file("model")),
  );
  expect(exported.estimates).toEqual(direct.estimates);

  const refused = lp("serve", "promote", file("model"), ...store);
  expect([refused.status, refused.stdout]).toEqual([
    2,
    expect.stringMatching(/inconclusive.*Serving: cold-start/s),
  ]);
  await serves(lpJson("serve", "promote", file("model"), ...store, "--override", "A test").serving);
  const saved = file("model", "lp-model.json");
  writeFileSync(saved, readFileSync(saved).subarray(0, 5000));
  expect(lp("serve", "promote", file("model"), ...store)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^lp: .*damaged.*\n$/),
  });
  await serves(lpJson("serve", "rollback", ...store).serving);
  expect(lpJson("serve", "erase", ...store, "--learner", "Marguerite 1")).toEqual({ erased: 5 });

  const { code, errors } = await server.stop("SIGTERM");
  expect(code).toBe(0);
  expect(errors).not.toContain("Marguerite");
}, 300_000);
