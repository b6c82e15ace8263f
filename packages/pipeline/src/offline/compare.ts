import { type Policy, statesOf } from "@lp/core";
import { CqlPolicy, type CqlTraining } from "@lp/cql";
import type { Comparison } from "@lp/report";
import { cloneSuccesses, derivedHeuristic, greedy, heuristicSequencing } from "./baselines.ts";
import { featuresOf } from "./features.ts";
import type { Judge } from "./judge.ts";
import { safetyOf } from "./safety.ts";
import type { Candidate } from "./select.ts";
import type { Learned, Study } from "./study.ts";

type Rival = [name: string, kind: Comparison["kind"], policy: Policy | Candidate];

const noSupport = { supportRatio: 0, supportCount: 0 };
const noPruning = { uncertaintyThreshold: Number.MAX_VALUE };

/**
 * The offline paper's baselines (Table 5) and ablations (Table 9), all before the one judge. Support
 * and uncertainty are measured by the learned policy's models throughout.
 */
export async function compareRivals(
  study: Study,
  learned: Learned,
  judge: Judge,
  visit: (name: string, policy: Policy) => Promise<void>,
): Promise<Comparison[]> {
  const states = statesOf(study.data.test);
  const yardstick = await learned.policy.decide(states);
  const none = new Uint8Array(states.rows);
  const comparisons: Comparison[] = [];
  for await (const [name, kind, policy] of rivalsOf(study, learned)) {
    const decisions =
      "decide" in policy
        ? await policy.decide(states)
        : { probabilities: await policy.probabilities(states), pruned: none, fallback: none };
    comparisons.push({
      name,
      kind,
      evaluation: await judge(policy, { probabilities: decisions.probabilities }),
      safety: safetyOf(yardstick, decisions),
    });
    await visit(name, policy);
  }
  return comparisons;
}

async function* rivalsOf(study: Study, learned: Learned): AsyncGenerator<Rival> {
  const { data, config, behavior } = study;
  const settled = async (training: CqlTraining): Promise<Candidate> =>
    (await study.settle(training)).policy;
  const rule = config.heuristic ?? derivedHeuristic;
  const { actions } = data.train;
  if (
    data.encoding.kind === "events" &&
    Object.values(rule).every((name) => actions.includes(name))
  ) {
    yield [
      "Heuristic sequencing",
      "baseline",
      heuristicSequencing(rule, actions, featuresOf(data.encoding), behavior),
    ];
  } else {
    study.notice(
      "There is no heuristic baseline: it needs an event log, and actions that are derived or named under heuristic.",
    );
  }
  yield [
    "Supervised next-item",
    "baseline",
    greedy(study.keep(await cloneSuccesses(data.train, { seed: config.seed }))),
  ];
  yield [
    "Contextual bandit",
    "baseline",
    await settled(await study.train({ gamma: 0, conservatism: 0 })),
  ];
  const plain = await study.learn({ conservatism: 0, ...noSupport, ...noPruning });
  yield [
    "Offline Q-learning",
    "baseline",
    greedy(study.keep(new CqlPolicy({ ...plain.cql, improvement: plain.greedy }))),
  ];
  yield ["Behaviour cloning", "baseline", behavior];
  yield ["Conservative and pruned", "learned", learned.policy];

  yield ["No conservatism", "ablation", (await study.learn({ conservatism: 0 })).policy];
  const unpruned = new CqlPolicy({
    ...learned.cql,
    support: noSupport,
    improvement: { ...learned.cql.improvement, ...noPruning },
  });
  yield ["No pruning", "ablation", await settled({ ...learned, policy: study.keep(unpruned) })];
  yield ["Neither", "ablation", plain.policy];
}
