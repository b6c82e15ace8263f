import { type OfflineModel, type OfflineOptions, trainOffline } from "@lp/pipeline";
import { promote, type Recommender, type Rollout, readEvents } from "@lp/serve";
import type { SimulatedLearner } from "@lp/simulator";
import { type Client, inParallel } from "./client.ts";

type Pupil = Pick<SimulatedLearner, "id" | "time" | "left" | "respond" | "totalSkill">;

/** Learners whose true skill is known. Each comes for one session. */
export interface School {
  recommender: Recommender;
  client: Client;
  pupil(number: number): Pupil;
  /** How many have come so far. */
  served: number;
}

/** The true gain of a session, in logits. */
export interface Gain {
  mean: number;
  error: number;
}

/** Serves new learners, and gives the true gain under each policy that served some. */
export async function teach(school: School, learners: number): Promise<Map<string, Gain>> {
  const { client } = school;
  const gains = new Map<string, number[]>();
  await inParallel(learners, 32, async () => {
    const pupil = school.pupil(school.served++);
    const before = pupil.totalSkill();
    let policy = "";
    while (!pupil.left) {
      const decision = await client.recommend({ learner: pupil.id, time: pupil.time });
      const { decisionId, item, eventType } = decision;
      const { outcome: correct, hints, timeOnTask } = pupil.respond({ item, eventType });
      await client.record({ decisionId, correct, completed: true, hints, timeOnTask });
      policy = decision.policy;
    }
    gains.set(policy, [...(gains.get(policy) ?? []), pupil.totalSkill() - before]);
  });
  const summaries = [...gains].map(([policy, values]): [string, Gain] => {
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    const squares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
    return [policy, { mean, error: Math.sqrt(squares) / values.length }];
  });
  return new Map(summaries);
}

export async function train(
  { recommender }: School,
  options: OfflineOptions,
): Promise<OfflineModel> {
  return (await trainOffline(await readEvents(recommender.store), options)).model;
}

/** Promotes a model on its verdict. A trial is judged after each batch, up to `looks` times. */
export async function rollOut(
  school: School,
  model: OfflineModel,
  { batch, looks }: { batch: number; looks: number },
): Promise<NonNullable<Rollout["change"]>[]> {
  const changes = [];
  for (let look = 0; ; look++) {
    const { change, candidate } = await promote(school.recommender.store, model, { share: 0.5 });
    changes.push(change);
    await school.recommender.refresh();
    if (!candidate || look === looks) return changes;
    await teach(school, batch);
  }
}
