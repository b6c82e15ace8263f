import { type LearningEvent, mean, Random } from "@lp/core";
import { type LoggedPath, type PathAgent, type PathObservation, updateAgent } from "@lp/pipeline";
import { recallAll } from "./methods/method.ts";
import { followPaths, type PathResults } from "./paths.ts";
import { course, drawCases } from "./world.ts";

/** One batch of served learners, and the update of eq. 23 that followed. */
export interface OnlineRound extends PathResults {
  /** The share of the batch's decisions whose first choice the update changed. */
  adjustmentRate: number;
  /** The share of served resources that the learner had seen before. */
  repeatExposure: number;
  /** From one learner's feedback to their next recommendation, in milliseconds. */
  delay: number;
}

/** Serves new learners by sampling from the policy, and updates it after each batch of them. */
export async function onlinePhase(
  agent: PathAgent,
  { seed, rounds, learners: count }: { seed: number; rounds: number; learners: number },
): Promise<OnlineRound[]> {
  const random = Random.fromSeed(seed, "online");
  const results: OnlineRound[] = [];
  for (let round = 0; round < rounds; round++) {
    const cases = drawCases(seed, 20_000 + round * count, count);
    const memories = await recallAll(
      agent,
      cases.map(({ history }) => history),
    );
    const paths = cases.map(({ history }): LoggedPath & { events: LearningEvent[] } => ({
      history,
      events: [],
    }));
    const seen: PathObservation[] = [];
    let repeats = 0;
    const outcome = await followPaths(cases, agent, async (active, learners) => {
      for (const at of active) memories[at].time = learners[at].time;
      const choices = await agent.choose(
        active.map((at) => memories[at]),
        random,
      );
      return choices.map(({ item, propensity, offer }, row) => {
        const at = active[row];
        const event = { ...learners[at].respond({ item: course.catalog[item].id }), propensity };
        repeats += Number(agent.observe(memories[at], event).exposure > 0);
        seen.push(offer.observation);
        paths[at].events.push(event);
        paths[at].left = learners[at].left;
        return event;
      });
    });

    const before = await agent.policy.decide(seen);
    await updateAgent(agent, paths, { seed });
    const after = await agent.policy.decide(seen);
    results.push({
      ...outcome,
      adjustmentRate: mean(after.map(({ action }, at) => Number(action !== before[at].action))),
      repeatExposure: repeats / seen.length,
      delay: await meanDelay(agent, paths.slice(0, 4), random),
    });
  }
  return results;
}

async function meanDelay(
  agent: PathAgent,
  paths: readonly LoggedPath[],
  random: Random,
): Promise<number> {
  const times: number[] = [];
  for (const { history, events } of paths) {
    const memory = agent.recall(history);
    await agent.choose([memory], random);
    for (const event of events) {
      const start = performance.now();
      agent.observe(memory, event);
      await agent.choose([memory], random);
      times.push(performance.now() - start);
    }
  }
  return mean(times);
}
