import { writeFileSync } from "node:fs";
import { Store } from "@lp/serve";
import { expect, onTestFinished, test } from "vitest";
import { httpClient } from "../../bench/src/serving/client.ts";
import { startServer } from "../../bench/src/serving/process.ts";
import { onEachStore, scratch } from "./setup.ts";

onEachStore((create) => {
  test("20 SIGKILLs under load lose nothing that was acknowledged, and duplicate nothing", async () => {
    const [store, catalog] = [await create(), scratch("catalog.csv")];
    writeFileSync(catalog, "content_id,skills\na,x\nb,x\nc,y\nd,y\n");
    // Each learner takes up, after a kill, the very request that went unanswered.
    const learners = Array.from({ length: 12 }, (_, n) => ({
      id: `l${n}`,
      decisions: [],
      outcomes: 0,
    }));
    let interrupted = 0;

    for (let life = 0; life <= 20; life++) {
      const server = await startServer("--store", store, "--catalog", catalog);
      onTestFinished(async () => void (await server.stop("SIGKILL")));
      const client = httpClient(server.url);
      let answers = 0;
      const practise = async (learner) => {
        const { id, decisions } = learner;
        do {
          const turn = learner.outcomes;
          decisions[turn] ??= await client.recommend({ learner: id, requestId: turn });
          if (life < 20 && ++answers === 13 + life) server.child.kill("SIGKILL");
          await client.record({ decisionId: decisions[turn].decisionId, correct: turn % 2 === 0 });
          learner.outcomes++;
        } while (life < 20);
      };
      for (const { reason } of await Promise.allSettled(learners.map(practise))) {
        if (reason) expect(reason.code).toMatch(/^E(CONN|PIPE)/);
        interrupted += Number(reason !== undefined);
      }
      client.close();
      await server.stop("SIGKILL");
    }

    expect(interrupted).toBe(20 * learners.length);
    const reader = await Store.open(store);
    onTestFinished(() => reader.close());
    for (const { id, decisions } of learners) {
      const expected = decisions.map((decision, turn) => ({
        ...decision,
        outcome: { correct: turn % 2 === 0 },
        received: expect.any(Number),
      }));
      expect(await reader.records.exportLearner(id)).toEqual(expected);
    }
  }, 600_000);
});
