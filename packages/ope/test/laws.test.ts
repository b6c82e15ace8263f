import { evaluate, magic, temperedEstimates } from "@lp/ope";
import { estimatorLaws } from "@lp/testing";
import { test } from "vitest";

const quick = { resamples: 0 };
const named = (name) => (log, options) =>
  evaluate(log, { ...options, ...quick }).estimates[name].value;
const tempered = (method) => (log, options) =>
  temperedEstimates(log, { ...options, ...quick, method, parameter: 0.9 }).estimates.dr.value;

/** With the episode's history as its state, the state is sufficient. */
function marginal(log, options) {
  const histories = new Map();
  const stateOf = (steps) => {
    const key = steps.map(({ action }) => action).join();
    return [histories.get(key) ?? histories.set(key, histories.size).get(key)];
  };
  const stated = log.map(({ learner, steps }) => ({
    learner,
    steps: steps.map((step, time) => ({ ...step, state: stateOf(steps.slice(0, time)) })),
  }));
  const { estimates } = evaluate(stated, { ...options, ...quick });
  return (estimates.marginalDr ?? estimates.wdr).value;
}

test.each([
  ...["ips", "dr", "trajectoryIps", "trajectoryDr"].map((name) => [name, named(name), {}]),
  ...["snips", "wdr", "trajectorySnips"].map((name) => [
    name,
    named(name),
    { selfNormalized: true },
  ]),
  ["dm", named("dm"), { consistent: false }],
  ...["switch", "shrinkage", "subGaussian"].map((method) => [
    method,
    tempered(method),
    { consistent: false },
  ]),
])("%s keeps the estimator laws", async (_, estimator, traits) => {
  for (const law of estimatorLaws(estimator, traits)) await law.check({ numRuns: 8 });
});

test.each([
  ["marginalDr", marginal, /true value|scales|mean return/],
  [
    "magic",
    (log, options) => magic(log, { ...options, ...quick }).estimate.value,
    /scales|order|numbered/,
  ],
])("%s keeps those that apply to it", async (_, estimator, applies) => {
  const laws = estimatorLaws(estimator, { tolerance: 1e-6 }).filter(({ name }) =>
    applies.test(name),
  );
  for (const law of laws) await law.check({ numRuns: 15 });
});
