import type { LearningEvent } from "@lp/core";
import {
  copyPathMemory,
  type Offer,
  type PathAgent,
  type PathEncoder,
  type PathMemory,
} from "@lp/pipeline";
import type { ActorCritic } from "@lp/ppo";

/** Anything that ranks the catalog for a learner, from their events alone. */
export interface Method<Memory = unknown> {
  recall(histories: readonly LearningEvent[][]): Promise<Memory[]>;
  observe(memory: Memory, event: LearningEvent): void;
  /** Item numbers, best first. The first is served; those left out come last. */
  rank(memories: readonly Memory[], times: readonly number[]): Promise<number[][]>;
}

/** The places of `scores`, highest first. */
export function bestFirst(scores: ArrayLike<number>): number[] {
  return Array.from(scores, (_, place) => place).sort((a, b) => scores[b] - scores[a]);
}

const recalled = new WeakMap<PathEncoder, WeakMap<LearningEvent[], PathMemory>>();

/** Fresh memories of these histories. An encoder reads each history only once. */
export async function recallAll(
  agent: PathAgent,
  histories: readonly LearningEvent[][],
): Promise<PathMemory[]> {
  const known = recalled.get(agent.encoder) ?? new WeakMap<LearningEvent[], PathMemory>();
  recalled.set(agent.encoder, known);
  const memories = histories.map((history) => known.get(history) ?? agent.recall(history));
  for (const [at, history] of histories.entries()) known.set(history, memories[at]);
  await agent.encoder.encode(memories.map(({ memory }) => memory));
  return memories.map(copyPathMemory);
}

/** Scores the candidates of many offers at once. */
export type Score = (
  offers: Offer[],
  learners: readonly PathMemory[],
) => Promise<ArrayLike<number>[]>;

export function byPolicy(policy: ActorCritic): Score {
  return async (offers) => {
    const decisions = await policy.decide(offers.map(({ observation }) => observation));
    return decisions.map(({ probabilities }, at) =>
      probabilities.subarray(0, offers[at].items.length),
    );
  };
}

/** Ranks an agent's candidates, by default with its own policy. */
export function agentMethod(
  agent: PathAgent,
  score: Score = byPolicy(agent.policy),
): Method<PathMemory> {
  return {
    recall: (histories) => recallAll(agent, histories),
    observe: (memory, event) => agent.observe(memory, event),
    async rank(memories, times) {
      for (const [at, memory] of memories.entries()) memory.time = times[at];
      const offers = await agent.offer(memories);
      const scores = await score(offers, memories);
      return offers.map(({ items }, at) => bestFirst(scores[at]).map((place) => items[place]));
    },
  };
}
