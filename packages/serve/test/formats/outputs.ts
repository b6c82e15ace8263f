import { Random } from "@lp/core";
import { Accumulator } from "@lp/ope";
import { createTutor, evaluateModel, OfflinePolicy, PathTutor, sessionScorer } from "@lp/pipeline";
import { loadModel, serializeModel } from "@lp/pipeline/node";
import { exportLog, Recommender } from "@lp/serve";

/** What each saved model makes of the fixture's inputs, by the name of its folder. */
export const modelOutputs = {
  "offline-events": eventOutputs,
  "offline-decisions": decisionOutputs,
  paths: pathOutputs,
  "paths-without-graph": pathOutputs,
};

/** Each history at its start, part of the way through, and a week after its end. */
function momentsOf(histories) {
  const week = 7 * 86_400_000;
  return histories.slice(0, 2).flatMap((history) => [
    { history: [], time: history[0].time },
    { history: history.slice(0, 7), time: history[7].time },
    { history, time: history.at(-1).time + week },
  ]);
}

/** Near ties may change places, so a list of candidates becomes a table. */
function byItem(candidates) {
  return Object.fromEntries(
    candidates.map(({ item, eventType = "", probability }) => [
      `${item} ${eventType}`.trim(),
      probability,
    ]),
  );
}

/** A rollout knows a model by its version, so reading and saving it again must not rename it. */
async function readModel(folder, kind) {
  const { id, model } = await loadModel(folder, kind);
  return { model, versions: [id, serializeModel(model).id] };
}

/** What a service makes of a history, with only the model to take its items from. */
async function servedOutputs(model, history) {
  const recommender = await Recommender.open({ store: ":memory:", model, seed: 1 });
  try {
    const served = [];
    for (const { item, time, outcome, hints, timeOnTask } of history) {
      const request = { learner: "a", time };
      const { actions, candidates, fallback } = await recommender.recommend(request);
      served.push({ fallback, probabilities: actions ?? byItem(candidates) });
      // The learner takes the logged item, so that no draw decides what follows.
      const taken = await recommender.recommend({ ...request, allowed: [item] }).catch((error) => {
        if (error.code !== "blocked") throw error;
      });
      if (!taken) break;
      const { decisionId } = taken;
      await recommender.record({ decisionId, score: outcome, completed: 1, hints, timeOnTask });
    }
    return served;
  } finally {
    await recommender.close();
  }
}

async function eventOutputs(folder, { histories }) {
  const { versions, model } = await readModel(folder, "offline");
  const policy = new OfflinePolicy(model);
  const tutor = createTutor(model.encoding.model, policy);
  const requests = momentsOf(histories).map(({ history, time }) => ({
    memory: tutor.recall(history),
    time,
  }));
  const decisions = await tutor.decide(requests, Random.fromSeed(1));
  policy.dispose();
  return {
    versions,
    served: await servedOutputs(model, histories[0]),
    decisions: decisions.map(({ situation, probabilities }) => ({
      probabilities: [...probabilities],
      likeliestItems: byItem(situation.items(probabilities.indexOf(Math.max(...probabilities)))),
    })),
    rewards: sessionScorer(model.encoding.model)([], histories[0].slice(0, 7), true),
    // The model must know its own training rows, and which learners were held out from them.
    heldOut: (await evaluateModel(histories.flat(), model, { resamples: 0 })).diagnostics.learners,
  };
}

async function decisionOutputs(folder, { states }) {
  const { versions, model } = await readModel(folder, "offline");
  const policy = new OfflinePolicy(model);
  const probabilities = await policy.predict({ rows: states.length, state: states.flat() });
  policy.dispose();
  return { versions, actions: model.actions, probabilities: [...probabilities] };
}

async function pathOutputs(folder, { histories, goal }) {
  const { versions, model } = await readModel(folder, "paths");
  const tutor = await PathTutor.load(model);
  const requests = momentsOf(histories).map(({ history, time }, place) => ({
    memory: tutor.recall(history),
    time,
    goal: place % 2 === 1 ? goal : undefined,
  }));
  const decisions = await tutor.decide(requests);
  tutor.dispose();
  return {
    versions,
    served: await servedOutputs(model, histories[0]),
    decisions: decisions.map(({ candidates, mastery }) => ({
      candidates: byItem(candidates),
      mastery: Array.from(mastery),
    })),
  };
}

/** All that a store gives back, and what a service on it does next. It writes to the store. */
export async function storeOutputs(location, { learners, retry, later }) {
  const recommender = await Recommender.open({ store: location });
  const { store, state } = recommender;
  try {
    const log = [];
    for await (const chunk of exportLog(store, { allVersions: true })) {
      for (const line of chunk.trim().split("\n")) log.push(JSON.parse(line));
    }
    const stored = {
      state,
      syllabus: await store.registry.syllabus(),
      history: await store.registry.history(100),
      log,
      learner: await store.records.exportLearner(learners[0]),
      retried: await recommender.recommend(retry),
    };
    const { decisionId } = stored.retried;
    const lateOutcome = await recommender.record({ decisionId, correct: true });
    const next = [];
    for (const learner of learners) {
      const { policy, guardrails, actions, candidates } = await recommender.recommend({
        learner,
        time: later,
      });
      next.push({ policy, guardrails, actions, candidates: actions && byItem(candidates) });
    }
    return { ...stored, lateOutcome, next };
  } finally {
    await recommender.close();
  }
}

/** A learner who comes again must land in their own bucket, and so count once. */
export function accumulatorOutputs(saved, { episodes }) {
  const accumulator = Accumulator.fromJSON(saved);
  return [accumulator.result(), accumulator.add(episodes).result()].map(
    ({ estimates, diagnostics }) => ({
      learners: diagnostics.learners,
      episodes: diagnostics.episodes,
      values: Object.fromEntries(
        ["ips", "snips", "dm", "dr", "wdr"].map((name) => [name, estimates[name].value]),
      ),
    }),
  );
}
