import { countAt } from "@lp/candidates";
import { type EventColumns, type JobOptions, type LearningEvent, Random } from "@lp/core";
import { cleanEvents, type EventLog } from "@lp/encoding";
import type { Round } from "@lp/ppo";
import type { PathsReportData } from "@lp/report";
import { type Course, StateEncoder } from "@lp/state-encoder";
import { cloneLog, PathAgent, type PathStart, trainAgent } from "./agent/index.ts";
import type { PathsConfig } from "./config.ts";
import { type SettledCourse, settleCourse } from "./course.ts";
import { courseOrder } from "./course-order.ts";
import { FittedLearners } from "./fitted-learners.ts";
import { judgePaths } from "./judge.ts";
import { describeAgent, tracingQuality } from "./report.ts";
import { drawMoments, type Moment, setAside } from "./samples.ts";
import { type PathSettings, pathSettings } from "./settings.ts";
import type { PathModel } from "./tutor.ts";
import { pathVerdict } from "./verdict.ts";

/** Options of {@link trainPaths}. */
export interface PathsOptions extends Course, JobOptions {
  config?: PathsConfig;
}

const mostMoments = 1000;
/** Fewer steps of PPO than this for each moment would leave many moments unvisited. */
const stepsPerMoment = 8;
/** The share of training paths that head for one skill rather than for all. */
const goalShare = 0.25;

/**
 * Trains a path policy from a log alone: fits a learner model, imitates the log, improves on it by
 * PPO against that model, and has a second model, fitted to other learners, judge the result.
 * Choose a backend first.
 */
export async function trainPaths(
  events: EventColumns | readonly LearningEvent[],
  options: PathsOptions = {},
): Promise<{ model: PathModel; report: PathsReportData }> {
  const config = pathSettings(options.config);
  const { seed, pathLength, judgeShare } = config;
  const job = { signal: options.signal, onProgress: options.onProgress };
  const notices: string[] = [];
  const onNotice = (notice: string): void => {
    notices.push(notice);
    options.onNotice?.(notice);
  };
  const log = cleanEvents(events);
  const course = settleCourse(log, { ...options, onNotice });
  const { catalog, prerequisites } = course;
  const { training, judging } = setAside(log, judgeShare);

  const fitting = { ...job, catalog, prerequisites, seed };
  const encoder = await StateEncoder.fit(training, { ...config.encoder, ...fitting });
  let agent: PathAgent | undefined;
  try {
    agent = await newAgent(encoder, training, course, config);
    const { cloning, rounds, history } = await teachAgent(agent, training, config, job);
    const judgement = judging && (await judgePaths(agent, judging, { ...fitting, pathLength }));
    const report: PathsReportData = {
      kind: "paths",
      ...pathVerdict(judgement, judgeShare),
      notices,
      log: {
        events: log.length,
        learners: log.summary.learners,
        items: catalog.length,
        skills: encoder.knowledge.skills.length,
      },
      judgement,
      tracing: judging && (await tracingQuality(encoder, judging)),
      cloning,
      curves: { encoder: encoder.curve, policy: rounds },
      ...(await describeAgent(agent, encoder, { prerequisites, history })),
      seed,
    };
    const saved = { encoder: await encoder.export(), agent: await agent.export() };
    return { model: { kind: "paths", ...saved, config, verdict: report.verdict }, report };
  } finally {
    agent?.dispose();
    encoder.dispose();
  }
}

function newAgent(
  encoder: StateEncoder,
  log: EventLog,
  { catalog, prerequisites, current }: SettledCourse,
  { gamma, rules, reward, seed }: PathSettings,
): Promise<PathAgent> {
  return PathAgent.create(encoder, {
    gamma,
    rules,
    reward,
    prerequisites,
    offered: current.length < catalog.length ? current : undefined,
    opensAfter: prerequisites.length > 0 ? undefined : courseOrder(log, encoder.knowledge, current),
    policy: seed,
  });
}

/** Imitates `log`, then practises on learners fitted to it. `history` is one of typical length. */
async function teachAgent(
  agent: PathAgent,
  log: EventLog,
  { seed, pathLength, ppo }: PathSettings,
  job: JobOptions,
): Promise<{ cloning: PathsReportData["cloning"]; rounds: Round[]; history: LearningEvent[] }> {
  const random = Random.fromSeed(seed, "paths");
  const count = Math.min(mostMoments, Math.ceil(ppo.steps / stepsPerMoment));
  const moments = drawMoments(log, { count, pathLength }, random);
  job.onProgress?.({ stage: "Imitating the log", done: 0, total: 1 });
  const { events, cloned } = await cloneLog(agent, wholeHistories(moments), { seed });
  const starts = startsOf(moments, new FittedLearners(agent.encoder.knowledge, log), agent, random);
  const rounds = await trainAgent(agent, starts, { ...ppo, ...job, pathLength, seed });
  const byLength = moments.map(({ history }) => history).sort((a, b) => a.length - b.length);
  return { cloning: { events, cloned }, rounds, history: byLength[byLength.length >> 1] };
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
    (_, skill) => countAt(curriculum.skillItems, skill) > 0,
  );
  return moments.map(({ history, following: [{ time }] }) => ({
    history,
    time,
    goal: random.uniform() < goalShare ? [taught[random.integer(taught.length)]] : undefined,
    learner: (seed, { memory }) => learners.learner(memory.knowledge, seed, time),
  }));
}
