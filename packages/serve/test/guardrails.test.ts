import { Random } from "@lp/core";
import { Guardrails } from "@lp/serve";
import fc from "fast-check";
import { describe, expect, test } from "vitest";

const spread = (count, first) =>
  Array.from({ length: count }, (_, n) => (n === 0 ? first : (1 - first) / (count - 1)));

/** Windows of decisions from 40 learners at a time, who differ from one another in every signal. */
function run(guardrails, random, windows, traffic) {
  const seen = [];
  for (let window = 0; window < windows; window++) {
    const traits = Array.from({ length: 40 }, () => random.normal());
    for (let closed = false; !closed; ) {
      const learner = random.integer(traits.length);
      closed = guardrails.watch({ learner: `l${learner}`, ...traffic(traits[learner], random) });
    }
    seen.push(guardrails.active.join());
  }
  return seen;
}

const platform =
  ({ actions, favourite, pruning, jumping }) =>
  (trait, random) => ({
    behavior: spread(actions, favourite * (1 + 0.1 * Math.tanh(trait))),
    probabilities: spread(actions, 0.85),
    pruned: random.uniform() < pruning * (1 + Math.tanh(trait)),
    jump: () => jumping * (1 + Math.tanh(trait)),
    features: {
      ability: trait + 0.3 * random.normal(),
      pace: 1000 + random.normal(),
      constant: 0.1,
    },
  });

const platforms = {
  "like the paper's": { actions: 4, favourite: 0.6, pruning: 0.08, jumping: 0.03 },
  "beyond the paper's triggers": { actions: 12, favourite: 0.15, pruning: 0.25, jumping: 0.15 },
};

describe.each(Object.entries(platforms))("a platform %s", (_, shape) => {
  const healthy = platform(shape);
  const faults = {
    evidence: (usual) => ({ behavior: spread(shape.actions, usual.behavior[0] / 2) }),
    uncertainty: (_, random) => ({ pruned: random.uniform() < shape.pruning + 0.25 }),
    drift: ({ features }) => ({ features: { ...features, pace: features.pace + 0.8 } }),
    tail: (_, random) => (random.uniform() < 0.02 ? { behavior: spread(shape.actions, 0.02) } : {}),
    experience: () => ({ jump: () => shape.jumping + 0.15 }),
  };

  test("sets nothing off while it is healthy", () => {
    const guardrails = new Guardrails();
    expect(new Set(run(guardrails, Random.fromSeed(1), 150, healthy))).toEqual(new Set([""]));
    expect(guardrails.reading.gauges.evidence.value < 0.35).toBe(shape.actions === 12);
  });

  test.each(Object.keys(faults))("fires %s alone under its fault, and recovers", (name) => {
    const [guardrails, random] = [new Guardrails(), Random.fromSeed(2)];
    run(guardrails, random, 5, healthy);
    const faulty = (trait) => {
      const usual = healthy(trait, random);
      return { ...usual, ...faults[name](usual, random) };
    };
    expect(run(guardrails, random, 4, faulty)).toEqual(["", name, name, name]);
    const after = run(guardrails, random, 6, healthy);
    expect([after[0], after[5]]).toEqual([name, ""]);
  });
});

test("a fault that is there from the start fires where the ordinary level is known", () => {
  const guardrails = new Guardrails({ ordinary: { evidence: 0.6 } });
  const traffic = platform(platforms["beyond the paper's triggers"]);
  expect(run(guardrails, Random.fromSeed(1), 2, traffic)).toEqual(["", "evidence"]);
  expect(guardrails.reading.gauges.evidence.trigger).toBe(0.35);
});

test("two learners in a rare state do not set off the tail guardrail", () => {
  const guardrails = new Guardrails({ ordinary: { tail: 2 } });
  for (let turn = 0; turn < 2000; turn++) {
    const behavior = spread(2, turn % 40 < 2 ? 0.001 : 0.5);
    guardrails.watch({ learner: `l${turn % 40}`, probabilities: [0.5, 0.5], behavior });
  }
  expect(guardrails.reading.gauges.tail).toMatchObject({ value: 500, trigger: 12, active: false });
});

test("one busy learner cannot close a window", () => {
  const guardrails = new Guardrails();
  for (let turn = 0; turn < 3000; turn++)
    guardrails.watch({ learner: "a", probabilities: [1], pruned: true });
  expect(guardrails.reading.number).toBe(0);
});

function under(...names) {
  const guardrails = new Guardrails();
  for (const name of names) guardrails.reading.gauges[name].active = true;
  return guardrails;
}

test("each response does what Table 10 says", () => {
  const intent = {
    probabilities: [0.1, 0.9, 0],
    behavior: [0.95, 0.05, 0],
    jump: (option) => option,
  };
  const first = (name, more) => under(name).restrain({ ...intent, ...more })[0];
  expect(first("drift")).toBe(0.1);
  expect(first("evidence")).toBeCloseTo(0.1 / 0.19);
  expect(first("uncertainty")).toBeCloseTo(0.525);
  expect(first("tail")).toBeCloseTo(1 - 4 * 0.05);
  expect(first("tail", { step: 10 })).toBeCloseTo(0.95);
  expect(first("experience")).toBeCloseTo(0.1 / 0.19);
});

test("any responses together give a distribution, with no masked action and none lost", () => {
  const option = fc.oneof(
    fc.constant([0, 0]),
    fc.tuple(...[0, 1].map(() => fc.double({ min: 1e-4, max: 1, noNaN: true }))),
  );
  const names = fc.subarray(["evidence", "uncertainty", "tail", "experience"]);
  fc.assert(
    fc.property(fc.array(option), names, fc.nat(20), (others, names, step) => {
      const options = [[0.5, 0.5], ...others];
      const [probabilities, behavior] = [0, 1].map((side) => options.map((pair) => pair[side]));
      const result = under(...names).restrain({
        probabilities,
        behavior,
        step,
        jump: (n) => 1 - (n % 2),
      });
      expect(result.reduce((sum, p) => sum + p)).toBeCloseTo(1, 12);
      expect(result.map((p) => p > 0)).toEqual(behavior.map((p) => p > 0));
    }),
  );
});
