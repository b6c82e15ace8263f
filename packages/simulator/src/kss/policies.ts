import { Random } from "@lp/core";
import type { Kss } from "./environment.ts";
import { type KssLearner, passes } from "./learner.ts";
import { concepts, neighbours, spread, teachingOrder } from "./structure.ts";

type Reference = (learner: KssLearner, random: Random) => number;

function oracle(learner: KssLearner): number {
  const failed = learner.targets.filter((target) => !passes(learner, target));
  const wanted = (concept: number): boolean =>
    failed.some(
      (target) =>
        target === concept || (spread[concept][target] > 0 && learner.abilities[concept] < 4.5),
    );
  return teachingOrder.find(wanted) ?? 9;
}

/** The first hop of a shortest route through the gate. */
function firstHop(from: number, to: number): number {
  const hops = new Map(neighbours[from].map((concept) => [concept, concept]));
  for (const [reached, hop] of hops) {
    for (const next of neighbours[reached]) if (!hops.has(next)) hops.set(next, hop);
  }
  return hops.get(to) as number;
}

/** The policies by which KSS is calibrated. All but the uniform ones read the hidden abilities. */
export const kssReferences = {
  uniform: (_, random) => random.integer(concepts.length),
  uniformOverGate: ({ last }, random) => neighbours[last][random.integer(neighbours[last].length)],
  firstFailed: (learner) => teachingOrder.find((concept) => !passes(learner, concept)) ?? 9,
  oracle,
  routedOracle: (learner) => firstHop(learner.last, oracle(learner)),
} satisfies Record<string, Reference>;

/** The mean E_p of a reference policy over fresh learners. */
export function scoreKssReference(kss: Kss, policy: Reference, episodes: number, seed = 1): number {
  const random = Random.fromSeed(seed, "kss policy");
  let total = 0;
  for (let episode = 0; episode < episodes; episode++) {
    kss.reset(episode === 0 ? { seed } : {});
    for (let ended = false; !ended; ) {
      const { reward, terminated } = kss.step(policy(kss.learner, random));
      total += reward;
      ended = terminated;
    }
  }
  return total / episodes;
}
