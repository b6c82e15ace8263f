/** The features as library calls on columns in memory. This file runs in Node and in a browser. */
import { cleanEvents } from "@lp/encoding";
import {
  evaluateLog,
  evaluateModel,
  OfflinePolicy,
  type OfflineTraining,
  type PathModel,
  PathTutor,
  trainOffline,
  trainPaths,
  tuneOffline,
} from "@lp/pipeline";
import { renderOfflineReport } from "@lp/report";
import { simulateEvents, tutoringPlatform } from "@lp/simulator";
import { traceKnowledge } from "@lp/state-encoder";
import { useBackend } from "@lp/tensor";
import { decisionsOf, eventsOf } from "./logs.ts";
import { type Jobs, measure, type Timings } from "./measure.ts";
import type { Shape } from "./shapes.ts";

export async function timeLibrary(
  shape: Shape,
  only: readonly string[],
  more: Jobs = {},
): Promise<Timings> {
  await useBackend("simd");
  const [events, decisions] = [eventsOf(shape), decisionsOf(shape)];
  const history = Array.from({ length: shape.longest ?? shape.rows }, (_, row) => ({
    learner: events.learner.values[0],
    item: events.item.values[events.item.codes[row]],
    outcome: events.outcome[row],
    time: events.time?.[row],
  }));
  let offline: OfflineTraining;
  let paths: PathModel;
  const jobs: Jobs = {
    ...more,
    simulate: () => simulateEvents(tutoringPlatform(), { learners: shape.learners, sessions: 1 }),
    evaluate: () => evaluateLog(decisions),
    "train on decisions": async () => {
      offline = await trainOffline(decisions);
    },
    report: () => renderOfflineReport(offline.report),
    "evaluate a model": () => evaluateModel(decisions, offline.model),
    predict: () =>
      new OfflinePolicy(offline.model).predict({ rows: decisions.length, state: decisions.state }),
    "train on events": () => trainOffline(events),
    "tune, 2 trials": () => tuneOffline(events, [0, 1]),
    trace: () => traceKnowledge(cleanEvents(events)),
    "paths train": async () => {
      paths = (await trainPaths(events)).model;
    },
    "paths show": async () => {
      const tutor = await PathTutor.load(paths);
      await tutor.plan(tutor.recall(history));
      tutor.dispose();
    },
  };
  return measure(jobs, only);
}
