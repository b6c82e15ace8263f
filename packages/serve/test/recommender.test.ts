import { readEvents } from "@lp/serve";
import fc from "fast-check";
import { expect, test } from "vitest";
import { catalog, open, start, step } from "./setup.ts";

test("each item and each move comes as often as its propensity says", async () => {
  const recommender = await open();
  for (const correct of [true, true, true, false])
    await step(recommender, { learner: "a" }, correct);
  const draws = await Promise.all(
    Array.from({ length: 2000 }, () => recommender.recommend({ learner: "a" })),
  );
  const [{ candidates, actions }] = draws;
  expect(candidates.reduce((sum, { probability }) => sum + probability, 0)).toBeCloseTo(1, 12);
  const check = (matching, probability, field) => {
    const error = Math.sqrt((probability * (1 - probability)) / draws.length);
    expect(Math.abs(matching.length / draws.length - probability)).toBeLessThan(4 * error);
    expect(new Set(matching.map((draw) => draw[field]))).toEqual(new Set([probability]));
  };
  for (const { item, probability } of candidates)
    check(
      draws.filter((draw) => draw.item === item),
      probability,
      "propensity",
    );
  for (const [action, probability] of Object.entries(actions)) {
    check(
      draws.filter((draw) => draw.action === action),
      probability,
      "actionPropensity",
    );
  }
});

test("a locked item is never a candidate, and right answers open the whole chain", async () => {
  const recommender = await open();
  for (let turn = 0; turn < 30; turn++) {
    const { candidates } = await step(recommender, { learner: "weak" }, false);
    expect(candidates.filter(({ item }) => !item.startsWith("counting"))).toEqual([]);
  }
  const seen = [];
  for (let turn = 0; turn < 30; turn++)
    seen.push((await step(recommender, { learner: "able" })).item.split("-")[0]);
  expect([...new Set(seen)]).toEqual(["counting", "adding", "multiplying"]);
});

test("only allowed items are offered, and none at all is an explicit outcome", async () => {
  const recommender = await open({ prerequisites: [] });
  const allowed = fc.subarray(
    catalog.map(({ id }) => id),
    { minLength: 1 },
  );
  await fc.assert(
    fc.asyncProperty(allowed, fc.boolean(), async (allowed, correct) => {
      const { candidates } = await step(recommender, { learner: "a", allowed }, correct);
      expect(allowed).toEqual(expect.arrayContaining(candidates.map(({ item }) => item)));
    }),
  );
  const locked = await open();
  for (const allowed of [[], ["multiplying-1"]]) {
    await expect(locked.recommend({ learner: "a", allowed })).rejects.toMatchObject({
      code: "blocked",
    });
  }
  await expect(locked.recommend({ learner: "a", allowed: ["nonesuch"] })).rejects.toThrow(
    /no item "nonesuch"/,
  );
  expect(await locked.store.records.exportLearner("a")).toEqual([]);
});

test("a goal leads through its prerequisites only, and says when it is met", async () => {
  const recommender = await open();
  const request = { learner: "a", goal: ["adding"], steps: 8 };
  const first = await step(recommender, request);
  expect(first.reasons[0]).toBe("It introduces counting, which comes before adding.");
  expect(first.path[0].item).toBe(first.item);
  expect(first.path.at(-1).item).toMatch(/^adding/);
  let decision = first;
  for (let turn = 0; turn < 40 && !decision.complete; turn++) {
    expect(decision.item).not.toMatch(/^multiplying/);
    decision = await step(recommender, request);
  }
  expect(decision.complete).toBe(true);
  expect(decision.mastery.find(({ skill }) => skill === "adding").mastery).toBeGreaterThan(0.85);
});

test("odd catalogs are served: one item, no skills, and a prerequisite with only a lesson", async () => {
  const single = await open({ catalog: [{ id: "__proto__", skills: [] }], prerequisites: [] });
  await step(single, { learner: "constructor" });
  const again = await single.recommend({ learner: "constructor" });
  expect(again.item).toBe("__proto__");
  expect(again.propensity).toBeCloseTo(1, 12);

  const lessons = await open({
    catalog: [
      { id: "film", skills: ["counting"], type: "video" },
      { id: "sum", skills: ["adding"] },
    ],
  });
  const served = [];
  for (let turn = 0; turn < 20; turn++) {
    const { decisionId, item, eventType } = await lessons.recommend({ learner: "a" });
    await lessons.record({ decisionId, completed: true });
    served.push(`${item} ${eventType}`);
  }
  expect(served[0]).toBe("film instruction");
  expect(served).toContain("sum attempt");
});

test("in whatever order outcomes come, a cached state equals one read afresh", async () => {
  const plan = fc.array(
    fc.record({ correct: fc.boolean(), delay: fc.nat(4), gap: fc.constantFrom(0, 9000, 9e6) }),
    { maxLength: 12 },
  );
  const [cached, fresh] = [await open(), await open({ cachedLearners: 1 })];
  let learners = 0;
  await fc.assert(
    fc.asyncProperty(plan, async (plan) => {
      const learner = `l${learners++}`;
      let time = start;
      const due = [];
      for (const [turn, { correct, delay, gap }] of plan.entries()) {
        time += gap;
        const { decisionId } = await cached.recommend({ learner, time });
        due.push({ decisionId, correct, at: turn + delay });
        for (const { at, ...outcome } of due) if (at === turn) await cached.record(outcome);
      }
      const last = await cached.recommend({ learner, time, steps: 3 });
      // The same events, in order and at once, for a recommender that has never seen the learner.
      for (const { outcome, received, ...decision } of await cached.store.records.exportLearner(
        learner,
      )) {
        await fresh.store.records.addDecision(decision, { rollout: 0, skills: [], ownMove: true });
        if (outcome) await fresh.record({ decisionId: decision.decisionId, ...outcome });
      }
      expect((await fresh.recommend({ learner, time })).candidates).toEqual(last.candidates);
    }),
    { numRuns: 40 },
  );
});

test("a decision with no outcome is no event, and one that was shown and left is", async () => {
  const recommender = await open();
  await recommender.recommend({ learner: "a" });
  const { decisionId, item } = await recommender.recommend({ learner: "a" });
  await recommender.record({ decisionId, completed: 0 });
  const notices = [];
  const events = await readEvents(recommender.store, { onNotice: (text) => notices.push(text) });
  expect(events).toMatchObject([{ item, outcome: undefined, completed: 0 }]);
  expect(notices).toEqual([
    "1 of 2 decisions by cold-start have no outcome, and count as never shown.",
  ]);
});

test("a change of course starts a new session, as a long pause does", async () => {
  const recommender = await open();
  await step(recommender, { learner: "a", course: "maths", time: start }, false);
  const movesAt = async (request) =>
    (await recommender.recommend({ learner: "a", time: start + 1, ...request })).actions;
  const afterPause = await movesAt({ time: start + 3_600_000 });
  expect(await movesAt({ course: "physics" })).toEqual(afterPause);
  expect(await movesAt({})).not.toEqual(afterPause);
});

test("a skill that a log would read as two is refused", async () => {
  await expect(open({ catalog: [{ id: "a", skills: ["x;y"] }] })).rejects.toThrow(
    /"x;y" holds ";"/,
  );
});

test("two starts with no seed do not repeat their draws", async () => {
  const run = async () => {
    const recommender = await open({ seed: undefined });
    const decisions = await Promise.all(
      Array.from({ length: 40 }, () => recommender.recommend({ learner: "a" })),
    );
    return decisions.map(({ item }) => item);
  };
  expect(await run()).not.toEqual(await run());
});

test("a platform that forces jumps in difficulty sets off that guardrail, until it stops", async () => {
  const guardrails = { decisions: 40, learners: 10, calibration: 1 };
  const recommender = await open({ guardrails });
  async function serve(windows, allowedAt) {
    for (let turn = 0; turn < 2 * windows; turn++) {
      await Promise.all(
        Array.from({ length: 20 }, (_, learner) =>
          step(recommender, { learner, allowed: allowedAt(turn) }, false),
        ),
      );
    }
    return recommender.state.policies[0].reading.gauges.experience.active;
  }
  const gentle = () => ["counting-0", "counting-1"];
  const abrupt = (turn) => [turn % 2 ? "counting-0" : "counting-6"];
  expect([await serve(2, gentle), await serve(2, abrupt), await serve(2, gentle)]).toEqual([
    false,
    true,
    false,
  ]);
});
