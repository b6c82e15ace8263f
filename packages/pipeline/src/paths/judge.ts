import { type JobOptions, type LearningEvent, Random } from "@lp/core";
import type { EventLog } from "@lp/encoding";
import type { PathEstimate, PathJudgement } from "@lp/report";
import { type Course, copyKnowledge, type Knowledge, KnowledgeModel } from "@lp/state-encoder";
import type { PathAgent } from "./agent/index.ts";
import { drawMoments, FittedLearners, type Moment } from "./fitted-learners.ts";

export interface JudgeOptions extends Pick<Course, "prerequisites">, JobOptions {
  pathLength: number;
  seed: number;
}

/** A judgement, with the standard deviation of the logged paths' gains. */
export interface Judged extends PathJudgement {
  loggedDeviation: number;
}

/** Two paths of equal length from one moment. */
interface Pair {
  start: Knowledge;
  policy: LearningEvent[];
  logged: LearningEvent[];
}

const moments = 300;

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
  const { resources, skills, saved } = agent.encoder.knowledge;
  const catalog = resources.map((resource) => ({
    id: resource.id,
    skills: resource.skills.map((skill) => skills[skill]),
    type: saved.types[resource.type],
    difficulty: resource.stated,
  }));
  const model = KnowledgeModel.fit(log, {
    ...options,
    catalog,
    sampleSize: 60_000,
    onProgress: undefined,
  });
  const random = Random.fromSeed(seed, "judge");
  const starts = drawMoments(log, moments, pathLength, random);
  progress(1);
  const pairs = await rollOut(agent, new FittedLearners(model, log), starts, random);
  progress(2);

  const byLearner = new Map<number, Pair[]>();
  starts.forEach(({ learner }, at) => {
    byLearner.set(learner, [...(byLearner.get(learner) ?? []), pairs[at]]);
  });
  const clusters = [...byLearner.values()];
  const gains = (by: KnowledgeModel, sample: Pair[], side: "policy" | "logged"): number[] =>
    sample.map((pair) => total(by, pair.start, pair[side], "learned"));
  const { plausible } = model.saved;
  const replicates = plausible.map((dynamics) => {
    const copies = new Map<Pair, number>();
    for (const pair of clusters.flatMap(() => clusters[random.integer(clusters.length)])) {
      copies.set(pair, (copies.get(pair) ?? 0) + 1);
    }
    // A negative rate would turn the worse path into the better one; it only means that none is seen.
    if (dynamics.rate <= 0) return { policy: 0, logged: 0 };
    const drawn = model.withDynamics(dynamics);
    const weights = [...copies.values()];
    const meanGain = (side: "policy" | "logged"): number =>
      mean(gains(drawn, [...copies.keys()], side).map((gain, at) => gain * weights[at])) /
      mean(weights);
    return { policy: meanGain("policy"), logged: meanGain("logged") };
  });
  const loggedGains = gains(model, pairs, "logged");
  const [policy, logged] = [mean(gains(model, pairs, "policy")), mean(loggedGains)];
  const steps = mean(pairs.map((pair) => pair.logged.length));
  const success = (side: "policy" | "logged"): number =>
    mean(pairs.map((pair) => total(model, pair.start, pair[side], "success"))) /
    (mean(pairs.map((pair) => pair[side].length)) || 1);
  return {
    learners: clusters.length,
    steps,
    policy: estimate(
      policy,
      replicates.map((draw) => draw.policy),
    ),
    logged: estimate(
      logged,
      replicates.map((draw) => draw.logged),
    ),
    improvement: estimate(
      policy - logged,
      replicates.map((draw) => draw.policy - draw.logged),
    ),
    success: { policy: success("policy"), logged: success("logged") },
    learningRate: estimate(
      model.dynamics.rate,
      plausible.map(({ rate }) => rate),
    ),
    loggedDeviation: Math.sqrt(mean(loggedGains.map((gain) => (gain - logged) ** 2))),
  };
}

async function rollOut(
  agent: PathAgent,
  learners: FittedLearners,
  starts: Moment[],
  random: Random,
): Promise<Pair[]> {
  const paths = starts.map(({ history, following }) => {
    const { time } = following[0];
    const start = learners.model.recall(history);
    const learner = learners.learner(start, random.integer(2 ** 31), time);
    const pair: Pair = { start, policy: [], logged: following };
    return { pair, learner, memory: agent.recall(history, { time }) };
  });
  for (let going = paths; going.length > 0; ) {
    const choices = await agent.choose(
      going.map(({ memory }) => memory),
      random,
    );
    going = going.filter(({ pair, learner, memory }, at) => {
      if (choices[at].item < 0) return false;
      const event = learner.respond({ item: agent.curriculum.items[choices[at].item].id });
      agent.observe(memory, event);
      return pair.policy.push(event) < pair.logged.length;
    });
  }
  return paths.map(({ pair }) => pair);
}

function total(
  model: KnowledgeModel,
  start: Knowledge,
  events: LearningEvent[],
  field: "learned" | "success",
): number {
  const knowledge = copyKnowledge(start);
  return events.reduce((sum, event) => sum + model.observe(knowledge, event)[field], 0);
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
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
