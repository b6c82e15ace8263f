import { buildCurriculum, candidateRules, listAt } from "@lp/candidates";
import {
  type EventColumns,
  type JobOptions,
  type LearningEvent,
  OptionError,
  Random,
} from "@lp/core";
import { cleanEvents, type EventLog, parts, selectEvents, splitLearners } from "@lp/encoding";
import type { PathsReportData } from "@lp/report";
import { type Course, listItems, predictionQuality, StateEncoder } from "@lp/state-encoder";
import { z } from "zod";
import { cloneLog, PathAgent, type PathStart, trainAgent } from "./agent/index.ts";
import { defaultPathLength, type PathsConfig, pathsConfig } from "./config.ts";
import { courseOrder } from "./course-order.ts";
import { drawMoments, FittedLearners, type Moment } from "./fitted-learners.ts";
import { judgePaths } from "./judge.ts";
import { planPath } from "./plan.ts";
import type { PathModel } from "./tutor.ts";
import { pathVerdict } from "./verdict.ts";

export interface PathsOptions extends Course, JobOptions {
  config?: PathsConfig;
}

const trainingMoments = 1000;
/** The share of training paths that head for one skill rather than for all. */
const goalShare = 0.25;
/** With fewer learners than this to spare, all are needed for training. */
const fewestToJudge = 10;

/**
 * Trains a path policy from a log alone: fits a learner model, imitates the log, improves on it by
 * PPO against that model, and has a second model, fitted to other learners, judge the result.
 * Choose a backend first.
 */
export async function trainPaths(
  events: EventColumns | readonly LearningEvent[],
  options: PathsOptions = {},
): Promise<{ model: PathModel; report: PathsReportData }> {
  const parsed = pathsConfig.safeParse(options.config ?? {});
  if (!parsed.success) throw new OptionError(z.prettifyError(parsed.error));
  const { seed = 1, judgeShare = 0.3, pathLength = defaultPathLength, ...config } = parsed.data;
  const { prerequisites = [], signal, onProgress } = options;
  const notices: string[] = [];
  const onNotice = (notice: string): void => {
    notices.push(notice);
    options.onNotice?.(notice);
  };
  const log = cleanEvents(events);
  const course = { catalog: listItems(log, options), prerequisites, seed, signal, onProgress };
  // The catalog's items come first in the list, and then any others that the log shows.
  const current = course.catalog.slice(
    0,
    new Set(options.catalog?.map(({ id }) => id)).size || undefined,
  );
  const retired = course.catalog.slice(current.length);
  if (retired.length > 0) {
    onNotice(
      `The catalog lacks ${retired.length} of the log's items, such as ${JSON.stringify(retired[0].id)}. They inform the model, but are never recommended.`,
    );
  }
  const offered = retired.length > 0 ? current.map(({ id }) => id) : undefined;
  // A graph or a rule that cannot be used is refused now, and not after the encoder has been trained.
  buildCurriculum(current, prerequisites, { onNotice });
  candidateRules(config.rules);
  const { training, judging } = setAside(log, judgeShare);

  const encoder = await StateEncoder.fit(training, { ...config.encoder, ...course });
  let agent: PathAgent | undefined;
  try {
    const opensAfter =
      prerequisites.length > 0
        ? undefined
        : courseOrder(
            training,
            encoder.knowledge,
            current.map(({ id }) => id),
          );
    agent = await PathAgent.create(encoder, {
      ...config,
      prerequisites,
      offered,
      opensAfter,
      policy: seed,
    });
    const random = Random.fromSeed(seed, "paths");
    const moments = drawMoments(training, trainingMoments, pathLength, random);
    onProgress?.({ stage: "Imitating the log", done: 0, total: 1 });
    const { events: read, cloned } = await cloneLog(agent, wholeHistories(moments), { seed });
    const starts = startsOf(
      moments,
      new FittedLearners(encoder.knowledge, training),
      agent,
      random,
    );
    const rounds = await trainAgent(agent, starts, {
      ...config.ppo,
      pathLength,
      seed,
      signal,
      onProgress,
    });
    const judged = judging && (await judgePaths(agent, judging, { ...course, pathLength }));

    const { masteredAt, unlockAt } = agent.settings.rules;
    const typical = moments.toSorted((a, b) => a.history.length - b.history.length)[
      moments.length >> 1
    ];
    const report: PathsReportData = {
      kind: "paths",
      ...pathVerdict(judged),
      notices,
      log: {
        events: log.length,
        learners: log.summary.learners,
        items: course.catalog.length,
        skills: encoder.knowledge.skills.length,
      },
      judgement: judged,
      tracing: judging && (await tracingOf(encoder, judging)),
      cloning: { events: read, cloned },
      curves: { encoder: encoder.curve, policy: rounds },
      graph: {
        prerequisites: prerequisites.filter((link) => link.prerequisite !== link.skill),
        masteredAt,
        unlockAt,
      },
      examples: [
        {
          title: "A learner part of the way through",
          plan: await planPath(agent, encoder, agent.recall(typical.history), 10),
        },
        { title: "A new learner", plan: await planPath(agent, encoder, agent.recall(), 10) },
      ],
      seed,
    };
    const saved = { encoder: await encoder.export(), agent: await agent.export() };
    const settled = { ...config, seed, judgeShare, pathLength };
    return { model: { kind: "paths", ...saved, config: settled, verdict: report.verdict }, report };
  } finally {
    agent?.dispose();
    encoder.dispose();
  }
}

function setAside(log: EventLog, share: number): { training: EventLog; judging?: EventLog } {
  const part = splitLearners(log.learner.values, { validation: 0, test: share });
  const answered = [new Set<number>(), new Set<number>()];
  log.learner.codes.forEach((learner, row) => {
    if (log.item.codes[row] < 0 || Number.isNaN(log.outcome[row])) return;
    answered[Number(part[learner] === parts.test)].add(learner);
  });
  if (answered.some(({ size }) => size < fewestToJudge)) return { training: log };
  return {
    training: selectEvents(log, (learner) => part[learner] !== parts.test),
    judging: selectEvents(log, (learner) => part[learner] === parts.test),
  };
}

function wholeHistories(moments: readonly Moment[]): LearningEvent[][] {
  const byLearner = new Map(moments.map((moment) => [moment.learner, moment]));
  return [...byLearner.values()].map(({ history, following }) => [...history, ...following]);
}

function startsOf(
  moments: readonly Moment[],
  learners: FittedLearners,
  { curriculum }: PathAgent,
  random: Random,
): PathStart[] {
  const taught = curriculum.graph.skills.filter(
    (_, skill) => listAt(curriculum.skillItems, skill).length > 0,
  );
  return moments.map(({ history, following: [{ time }] }) => ({
    history,
    time,
    goal: random.uniform() < goalShare ? [taught[random.integer(taught.length)]] : undefined,
    learner: (seed, { memory }) => learners.learner(memory.knowledge, seed, time),
  }));
}

async function tracingOf(
  encoder: StateEncoder,
  log: EventLog,
): Promise<PathsReportData["tracing"]> {
  const sample = selectEvents(log, (learner) => log.learnerOffsets[learner] < 100_000);
  if (sample.summary.answers === 0) return undefined;
  const assessed = (_: number, row: number): boolean => !Number.isNaN(sample.outcome[row]);
  return predictionQuality(
    (await encoder.predict(sample)).filter(assessed),
    sample.outcome.filter(assessed),
  );
}
