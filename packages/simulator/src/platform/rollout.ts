import {
  checkNumber,
  type JobOptions,
  type LearningEvent,
  mean,
  OptionError,
  Random,
  sum,
  type Tutor,
} from "@lp/core";
import { type Cohort, settleCohort } from "./event-log.ts";
import { SimulatedLearner } from "./learner.ts";
import type { Platform } from "./platform.ts";

/** Scores a rollout's events, given those before it. `left` is false if `horizon` cut it off. */
export type Scorer = (
  history: readonly LearningEvent[],
  events: readonly LearningEvent[],
  left: boolean,
) => number;

/** Options of {@link compareWithLogger}. */
export interface RolloutOptions<Score extends string> extends Cohort, JobOptions {
  /** Measures of your own, such as the discounted return, by name. */
  scores?: Record<Score, Scorer>;
  /** Sessions in a row that a rollout lasts, with forgetting between them. @defaultValue 1 */
  span?: number;
  /** Ends each session after this many items. @defaultValue when the learner leaves */
  horizon?: number;
  /** Whether to roll out from the start of this session, counted from 0. @defaultValue all */
  from?: (learner: string, session: number) => boolean;
}

/** Means over rollouts. */
export interface Comparison {
  tutor: number;
  logger: number;
  difference: number;
  /** Of `difference`, clustered by learner. */
  standardError: number;
}

/**
 * `skillGain` is the rise in the sum of hidden abilities, in logits; `masteryGain` is that in the
 * sum of masteries; `steps` counts items.
 */
export type Measure = "skillGain" | "masteryGain" | "steps";

interface Start {
  learner: SimulatedLearner;
  history: LearningEvent[];
}

/** Enough learners for a tutor's batches to be efficient, and few enough to hold in memory. */
const blockSize = 1024;

/**
 * A tutor's true worth. From the start of each session that the same cohort's log holds, two copies
 * of the learner carry on with the same luck: one under `tutor`, and one under the logging policy.
 */
export async function compareWithLogger<Memory, Score extends string = never>(
  platform: Platform,
  tutor: Tutor<Memory>,
  options: RolloutOptions<Score> = {},
): Promise<Record<Measure | Score, Comparison>> {
  const { learners, firstLearner, sessions, seed } = settleCohort(platform, options);
  const { span = 1, horizon = Number.MAX_SAFE_INTEGER, from = () => true } = options;
  checkNumber("span", span, { min: 1, integer: true });
  checkNumber("horizon", horizon, { min: 1, integer: true });
  const scorers = Object.entries<Scorer>(options.scores ?? {});
  const names = ["skillGain", "masteryGain", "steps", ...scorers.map(([name]) => name)];
  const random = Random.fromSeed(seed, "tutor");

  async function measure<Kept>(chooser: Tutor<Kept>, starts: Start[]): Promise<number[][]> {
    const twins = starts.map(({ learner }) => learner.twin(seed));
    const memories = starts.map(({ history }) => chooser.recall(history));
    const events = await teach(chooser, twins, memories, { span, horizon, random });
    return starts.map(({ learner, history }, index) => [
      twins[index].totalSkill() - learner.totalSkill(),
      sum(twins[index].mastery()) - sum(learner.mastery()),
      events[index].length,
      ...scorers.map(([, score]) => score(history, events[index], twins[index].left)),
    ]);
  }

  const clusters = new Map<string, { tutor: number[]; logger: number[] }[]>();
  for (let done = 0; done < learners; done += blockSize) {
    const block: Start[] = Array.from({ length: Math.min(blockSize, learners - done) }, (_, n) => ({
      learner: SimulatedLearner.create(platform, firstLearner + done + n, seed),
      history: [],
    }));
    for (let session = 0; session < sessions; session++) {
      options.signal?.throwIfAborted();
      const starts = block.filter(({ learner }) => from(learner.id, session));
      const taught = await measure(tutor, starts);
      const logged = await measure(platform.logger, starts);
      starts.forEach(({ learner: { id } }, index) => {
        if (!clusters.has(id)) clusters.set(id, []);
        clusters.get(id)?.push({ tutor: taught[index], logger: logged[index] });
      });
      for (const start of block) {
        start.history = start.history.concat(start.learner.loggedSession());
        start.learner.nextSession();
      }
      const finished = done + (block.length * (session + 1)) / sessions;
      options.onProgress?.({ stage: "Finding the true value", done: finished, total: learners });
    }
  }
  if (clusters.size < 2) {
    throw new OptionError(`A comparison needs at least 2 learners; got ${clusters.size}.`);
  }
  const comparisons = names.map((name, index) => [name, summarize([...clusters.values()], index)]);
  return Object.fromEntries(comparisons);
}

/** Steps all `learners` together under `tutor`, and returns each one's new events. */
async function teach<Memory>(
  tutor: Tutor<Memory>,
  learners: SimulatedLearner[],
  memories: Memory[],
  { span, horizon, random }: { span: number; horizon: number; random: Random },
): Promise<LearningEvent[][]> {
  const events: LearningEvent[][] = learners.map(() => []);
  for (let session = 0; session < span; session++) {
    if (session > 0) for (const learner of learners) learner.nextSession();
    let active = [...learners.keys()];
    for (let step = 0; step < horizon && active.length > 0; step++) {
      const choices = await tutor.choose(
        active.map((index) => memories[index]),
        active.map((index) => learners[index].time),
        random,
      );
      active.forEach((index, position) => {
        const event = learners[index].respond(choices[position]);
        tutor.observe(memories[index], event);
        events[index].push(event);
      });
      active = active.filter((index) => !learners[index].left);
    }
  }
  return events;
}

/** The ratio estimator's variance: n / (n − 1) × Σ (a cluster's summed residual)² / rollouts². */
function summarize(
  clusters: { tutor: number[]; logger: number[] }[][],
  measure: number,
): Comparison {
  const rollouts = clusters.flat();
  const tutor = mean(rollouts.map((pair) => pair.tutor[measure]));
  const logger = mean(rollouts.map((pair) => pair.logger[measure]));
  const difference = tutor - logger;
  const squares = clusters.map(
    (pairs) =>
      sum(pairs.map((pair) => pair.tutor[measure] - pair.logger[measure] - difference)) ** 2,
  );
  const variance = (sum(squares) * clusters.length) / (clusters.length - 1);
  return { tutor, logger, difference, standardError: Math.sqrt(variance) / rollouts.length };
}
