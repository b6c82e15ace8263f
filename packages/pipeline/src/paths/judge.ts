import { type JobOptions, type LearningEvent, mean, Random, sum } from "@lp/core";
import type { EventLog } from "@lp/encoding";
import type { PathEstimate, PathJudgement } from "@lp/report";
import { type Course, type Dynamics, KnowledgeModel } from "@lp/state-encoder";
import type { PathAgent } from "./agent/index.ts";
import { FittedLearners } from "./fitted-learners.ts";
import { type Path, pathWorth, trimPath } from "./path-worth.ts";
import { drawMoments, type Moment } from "./samples.ts";

interface JudgeOptions extends Pick<Course, "prerequisites">, JobOptions {
  pathLength: number;
  seed: number;
}

/** A judgement, with the standard deviation of the logged paths' gains. */
export interface Judged extends PathJudgement {
  loggedDeviation: number;
}

type Side = "policy" | "logged";

/** Two paths of equal length from one moment of one learner. */
interface Pair extends Record<Side, Path> {
  learner: number;
}

const moments = 300;
const fittedEvents = 60_000;

/**
 * Compares the agent's paths with those that `log`'s learners really took, by what a model fitted
 * to those learners alone says each teaches. The agent must not have been trained on them. Each
 * interval is over resamples of the learners, each scored with another draw of the model's
 * dynamics, so it covers the doubt in both.
 */
export async function judgePaths(
  agent: PathAgent,
  log: EventLog,
  options: JudgeOptions,
): Promise<Judged> {
  const { pathLength, seed, signal, onProgress } = options;
  const progress = (done: number): void => {
    signal?.throwIfAborted();
    onProgress?.({ stage: "Judging on other learners", done, total: 3 });
  };
  progress(0);
  const model = fitJudge(agent.encoder.knowledge, log, options);
  const random = Random.fromSeed(seed, "judge");
  const starts = drawMoments(log, { count: moments, pathLength }, random);
  progress(1);
  const pairs = await rollOut(agent, new FittedLearners(model, log), starts, random);
  progress(2);
  return compare(model, pairs, random);
}

/** A model of the same course as `trained`, which takes nothing from it that was fitted. */
function fitJudge(
  { resources, skills, saved }: KnowledgeModel,
  log: EventLog,
  { prerequisites, seed, signal }: JudgeOptions,
): KnowledgeModel {
  const catalog = resources.map((resource) => ({
    id: resource.id,
    skills: resource.skills.map((skill) => skills[skill]),
    type: saved.types[resource.type],
    difficulty: resource.stated,
  }));
  return KnowledgeModel.fit(log, {
    catalog,
    prerequisites,
    seed,
    signal,
    sampleSize: fittedEvents,
  });
}

async function rollOut(
  agent: PathAgent,
  learners: FittedLearners,
  starts: Moment[],
  random: Random,
): Promise<Pair[]> {
  const { model } = learners;
  const paths = starts.map((moment) => {
    const { time } = moment.following[0];
    const start = model.recall(moment.history);
    const learner = learners.learner(start, random.integer(2 ** 31), time);
    const memory = agent.recall(moment.history, { time });
    return { moment, start, learner, memory, events: [] as LearningEvent[] };
  });
  for (let going = paths; going.length > 0; ) {
    const choices = await agent.choose(
      going.map(({ memory }) => memory),
      random,
    );
    going = going.filter(({ moment, learner, memory, events }, at) => {
      if (choices[at].item < 0) return false;
      const event = learner.respond({ item: agent.curriculum.items[choices[at].item].id });
      agent.observe(memory, event);
      return events.push(event) < moment.following.length;
    });
  }
  return paths.map(({ moment, start, events }) => ({
    learner: moment.learner,
    policy: trimPath(model, { start, events }),
    logged: trimPath(model, { start, events: moment.following }),
  }));
}

function compare(model: KnowledgeModel, pairs: Pair[], random: Random): Judged {
  const byLearner = new Map<number, Pair[]>();
  for (const pair of pairs) {
    byLearner.set(pair.learner, [...(byLearner.get(pair.learner) ?? []), pair]);
  }
  const clusters = [...byLearner.values()];
  const { plausible } = model.saved;
  const draws = plausible.map((dynamics) => resample(model, dynamics, clusters, random));
  const [policy, logged] = [summarize(model, pairs, "policy"), summarize(model, pairs, "logged")];
  const across = (value: (draw: Record<Side, number>) => number): PathEstimate =>
    estimate(value({ policy: policy.gain, logged: logged.gain }), draws.map(value));
  return {
    learners: clusters.length,
    steps: logged.steps,
    policy: across((draw) => draw.policy),
    logged: across((draw) => draw.logged),
    improvement: across((draw) => draw.policy - draw.logged),
    success: { policy: policy.success, logged: logged.success },
    learningRate: estimate(
      model.dynamics.rate,
      plausible.map(({ rate }) => rate),
    ),
    loggedDeviation: logged.deviation,
  };
}

/** One side's mean gain with its standard deviation, its mean length, and its rate of success. */
function summarize(
  model: KnowledgeModel,
  pairs: Pair[],
  side: Side,
): Record<"gain" | "deviation" | "steps" | "success", number> {
  const worth = pairs.map((pair) => pathWorth(model, pair[side]));
  const gain = mean(worth.map(({ learned }) => learned));
  const steps = mean(pairs.map((pair) => pair[side].events.length));
  return {
    gain,
    deviation: Math.sqrt(mean(worth.map(({ learned }) => (learned - gain) ** 2))),
    steps,
    success: mean(worth.map(({ success }) => success)) / (steps || 1),
  };
}

/** Each side's mean gain under `dynamics`, on learners drawn with replacement. */
function resample(
  model: KnowledgeModel,
  dynamics: Dynamics,
  clusters: Pair[][],
  random: Random,
): Record<Side, number> {
  const copies = new Map<Pair, number>();
  for (const pair of clusters.flatMap(() => clusters[random.integer(clusters.length)])) {
    copies.set(pair, (copies.get(pair) ?? 0) + 1);
  }
  // A negative rate would turn the worse path into the better one; it only means that none is seen.
  if (dynamics.rate <= 0) return { policy: 0, logged: 0 };
  const drawn = model.withDynamics(dynamics);
  const meanGain = (side: Side): number =>
    sum(Array.from(copies, ([pair, count]) => count * pathWorth(drawn, pair[side]).learned)) /
    sum([...copies.values()]);
  return { policy: meanGain("policy"), logged: meanGain("logged") };
}

function estimate(value: number, replicates: readonly number[]): PathEstimate {
  const sorted = replicates.toSorted((a, b) => a - b);
  const tail = Math.max(0, Math.floor(0.025 * (sorted.length + 1)) - 1);
  return {
    value,
    lower: Math.min(value, sorted[tail]),
    upper: Math.max(value, sorted[sorted.length - 1 - tail]),
  };
}
