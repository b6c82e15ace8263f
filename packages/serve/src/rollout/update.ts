import type { JobOptions } from "@lp/core";
import type { LoggedPath, PathModel } from "@lp/pipeline";
import { RequestError } from "../errors.ts";
import { startBackend } from "../policies/load.ts";
import { sessionEnds } from "../sessions.ts";
import type { ServedEvent } from "../store/events.ts";
import type { Store } from "../store/store.ts";
import { coldStart } from "./state.ts";

const mostSessions = 1000;

/**
 * Eq. 23 of Xu and Yin: updates the serving path policy on its own latest sessions, leaving out the
 * learners who will judge it. The result is a candidate for `promote`, and nothing else changes.
 */
export async function updatePaths(store: Store, { onNotice }: JobOptions = {}): Promise<PathModel> {
  const { serving } = await store.registry.rollout();
  const model = serving === coldStart ? undefined : await store.registry.model(serving);
  if (model?.kind !== "paths") {
    throw new RequestError(
      "conflict",
      `Only a path policy is updated online, and ${serving} is none. Use lp train.`,
    );
  }
  if ((await store.registry.readings(serving, 1))[0]?.gauges.drift.active) {
    throw new RequestError(
      "conflict",
      "Updates are paused while the drift guardrail is in force. Train a new model on the store instead.",
    );
  }
  const [{ PathTutor }, { isHeldOut, pathSplit }] = await Promise.all([
    import("@lp/pipeline"),
    import("./gate.ts"),
  ]);
  const sessions: { history: ServedEvent[]; start: number; end: number }[] = [];
  for await (const history of store.records.histories()) {
    if (isHeldOut(history[0].learner, pathSplit(model))) continue;
    let start = 0;
    for (const end of sessionEnds(history)) {
      if (history.slice(start, end).every(({ policy }) => policy === serving))
        sessions.push({ history, start, end });
      start = end;
    }
  }
  if (sessions.length === 0) {
    throw new RequestError(
      "conflict",
      `${serving} has served no session to learn from. Let it serve for longer.`,
    );
  }
  sessions.sort((a, b) => b.history[b.start].time - a.history[a.start].time);

  await startBackend();
  const { catalog } = (await store.registry.syllabus()) ?? {};
  const tutor = await PathTutor.load(model, { catalog });
  try {
    const { itemNumbers, graph } = tutor.curriculum;
    const paths: LoggedPath[] = [];
    for (const { history, start, end } of sessions.slice(0, mostSessions)) {
      const { goal, allowed } = (await store.records.decision(history[start].decisionId)) ?? {};
      paths.push({
        goal: goal?.filter((skill) => graph.skillNumbers.has(skill)),
        allowed: allowed?.filter((item) => itemNumbers.has(item)),
        history: history.slice(0, start),
        events: history
          .slice(start, end)
          .map((event) => ({ ...event, propensity: event.itemPropensity })),
      });
    }
    onNotice?.(`Updating ${serving} on ${paths.length} sessions.`);
    return (await tutor.update(paths)).model;
  } finally {
    tutor.dispose();
  }
}
