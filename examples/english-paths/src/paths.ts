import { argmax, type LearningEvent, mean, sum } from "@lp/core";
import type { PathAgent } from "@lp/pipeline";
import type { SimulatedLearner } from "@lp/simulator";
import { type Method, recallAll } from "./methods/method.ts";
import { type Case, course, pathLength } from "./world.ts";

/** What became of learners who followed a method for one session. */
export interface PathResults {
  /** The rise in the sum of a learner's 96 hidden masteries: 1 is a whole unit. */
  masteryGain: number;
  /** The share of resources that were finished. */
  completionRate: number;
  /** Eq. 18 for each step, by one yardstick for every method. */
  averageReward: number;
  /** Resources done before leaving. */
  steps: number;
}

/** Gives each of these learners, by their place in the cases, their next resource. */
type Teach = (active: number[], learners: SimulatedLearner[]) => Promise<LearningEvent[]>;

/** Every method meets the same learners with the same luck. `yardstick` only works out rewards. */
export async function followPaths(
  cases: readonly Case[],
  yardstick: PathAgent,
  teach: Teach,
): Promise<PathResults> {
  const learners = cases.map(({ learner }) => learner.twin(0));
  const memories = await recallAll(
    yardstick,
    cases.map(({ history }) => history),
  );
  let [steps, completed, reward] = [0, 0, 0];
  let active = [...learners.keys()];
  for (let step = 0; step < pathLength && active.length > 0; step++) {
    for (const [at, event] of (await teach(active, learners)).entries()) {
      steps++;
      completed += event.completed ?? 0;
      reward += yardstick.reward.total(yardstick.observe(memories[active[at]], event));
    }
    active = active.filter((at) => !learners[at].left);
  }
  const gains = cases.map(
    ({ learner }, at) => sum(learners[at].mastery()) - sum(learner.mastery()),
  );
  return {
    masteryGain: mean(gains),
    completionRate: completed / steps,
    averageReward: reward / steps,
    steps: steps / cases.length,
  };
}

/** Serves a method's first choice. */
export async function byMethod(method: Method, cases: readonly Case[]): Promise<Teach> {
  const memories = await method.recall(cases.map(({ history }) => history));
  return async (active, learners) => {
    const rankings = await method.rank(
      active.map((at) => memories[at]),
      active.map((at) => learners[at].time),
    );
    return active.map((at, row) => {
      const event = learners[at].respond({ item: course.catalog[rankings[row][0]].id });
      method.observe(memories[at], event);
      return event;
    });
  };
}

export const byLogger: Teach = async (active, learners) =>
  active.map((at) => learners[at].followLogger());

/** Reads the hidden truth, and serves whatever teaches most in the next step. */
export const byOracle: Teach = async (active, learners) =>
  active.map((at) => {
    const gains = course.catalog.map(({ id }) => learners[at].expectedGain(id));
    return learners[at].respond({ item: course.catalog[argmax(gains)].id });
  });
