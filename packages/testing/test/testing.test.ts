import { catalog, estimatorLaws, events, policy, policyLaws, prerequisiteGraph } from "@lp/testing";
import fc from "fast-check";
import { expect, test } from "vitest";

async function broken(laws) {
  const results = await Promise.allSettled(
    laws.map((law) => law.check({ numRuns: 30, endOnFailure: true })),
  );
  return laws.filter((_, index) => results[index].status === "rejected").map((law) => law.name);
}

/** Per-decision importance sampling, with a choice of how to weight a step. */
const importance =
  (weigh) =>
  (log, { gamma }) => {
    let total = 0;
    for (const { steps } of log) {
      let weight = 1;
      for (const [time, step] of steps.entries()) {
        weight = weigh(weight, step);
        total += gamma ** time * weight * step.reward;
      }
    }
    return total / log.length;
  };
const ratio = (step) => step.targetProbs[step.action] / step.propensity;
const ips = importance((weight, step) => weight * ratio(step));

test("a correct estimator keeps every law", async () => {
  expect(await broken(estimatorLaws(ips))).toEqual([]);
});

test.each([
  ["forgets earlier ratios", importance((_, step) => ratio(step)), {}, /true value/],
  [
    "reads the wrong action",
    importance((w, step) => (w * step.targetProbs[0]) / step.propensity),
    {},
    /numbered/,
  ],
  ["hides an epsilon", importance((w, step) => w * (ratio(step) + 1e-4)), {}, /mean return/],
  ["returns NaN", () => Number.NaN, {}, /order/],
  ["is not self-normalized", ips, { selfNormalized: true }, /constant/],
])("the laws catch an estimator that %s", async (_, estimator, traits, law) => {
  expect((await broken(estimatorLaws(estimator, traits))).join()).toMatch(law);
});

const shape = { stateSize: 3, actions: 3 };
const [lawful] = fc.sample(policy(shape), 1);

test("generated policies keep the policy laws", async () => {
  for (const each of fc.sample(policy(shape), 3))
    expect(await broken(policyLaws(each, shape))).toEqual([]);
});

test.each([
  ["ignores masks", (batch) => lawful.probabilities({ ...batch, mask: undefined }), /masked/],
  [
    "returns scores",
    async (batch) => (await lawful.probabilities(batch)).map((p) => 2 * p),
    /distribution/,
  ],
  [
    "mixes rows",
    (batch) => lawful.probabilities({ ...batch, state: batch.state.map((x) => x / batch.rows) }),
    /alone/,
  ],
  [
    "overwrites states",
    (batch) => lawful.probabilities({ ...batch, state: batch.state.fill(0) }),
    /input/,
  ],
])("the laws catch a policy that %s", async (_, probabilities, law) => {
  expect((await broken(policyLaws({ probabilities }, shape))).join()).toMatch(law);
});

test("graphs have no cycle, and catalogs and events stay within them", () => {
  const world = prerequisiteGraph().chain((graph) =>
    catalog(graph.skills).chain((items) =>
      events(items.map(({ id }) => id)).map((log) => ({ ...graph, items, log })),
    ),
  );
  fc.assert(
    fc.property(world, ({ skills, prerequisites, items, log }) => {
      for (const link of prerequisites)
        expect(skills.indexOf(link.prerequisite)).toBeLessThan(skills.indexOf(link.skill));
      const ids = new Set(items.map(({ id }) => id));
      expect(ids.size).toBe(items.length);
      expect(skills).toEqual(expect.arrayContaining(items.flatMap((item) => item.skills)));
      expect(
        log.every(({ item, time }, index) => ids.has(item) && time >= (log[index - 1]?.time ?? 0)),
      ).toBe(true);
    }),
    { numRuns: 30 },
  );
});
