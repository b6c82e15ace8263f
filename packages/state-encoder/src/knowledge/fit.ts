import { checkNumber, type JobOptions, LogError, Random, withDefaults } from "@lp/core";
import type { EventLog } from "@lp/encoding";
import { inverse, Matrix, solve } from "ml-matrix";
import { buildResources, type Course, listItems, type ResourceTable } from "../resources.ts";
import type { Filter } from "./belief.ts";
import { type DifficultyPrior, fitDifficultyPrior, skillDifficulties } from "./difficulty.ts";
import { type Dynamics, dynamicsAt, priors, rateAt } from "./dynamics.ts";
import type { Span } from "./held-out.ts";
import { type Linearized, linearize } from "./linearize.ts";
import { Replay } from "./replay.ts";

/** A fitted knowledge model, as plain data. It holds nothing about any one learner. */
export interface SavedKnowledge extends ResourceTable {
  dynamics: Dynamics;
  /** Other dynamics that the log could as well have come from: draws from the posterior. */
  plausible: Dynamics[];
  difficultyPrior: DifficultyPrior;
  skillDifficulty: number[];
}

/** The options of {@link KnowledgeModel.fit}. */
export interface KnowledgeOptions extends Course, JobOptions {
  /** @defaultValue 1 */
  seed?: number;
  /** Rounds of fitting difficulties, then dynamics. @defaultValue 6 */
  rounds?: number;
  /** The dynamics are fitted to about this many events, and difficulties to all. @defaultValue 30,000 */
  sampleSize?: number;
}

const draws = 200;
/** Learning counts as shown at this many standard errors, once the other parameters have settled. */
const shown = 3;
const firstTest = 3;
/** Where the log shows no learning, items are still ranked as if a little took place, not the reverse. */
const leastRate = 0.005;
/** So that a few very long histories do not fill the sample. */
const longestSpan = 1500;

/** Fits difficulties and dynamics in turn, by how well each answer is predicted from earlier ones. */
export function fitKnowledge(
  log: EventLog,
  options: KnowledgeOptions = {},
): { saved: SavedKnowledge; replay: Replay } {
  const { seed, rounds, sampleSize } = withDefaults(
    { seed: 1, rounds: 6, sampleSize: 30_000 },
    options,
  );
  checkNumber("rounds", rounds, { min: 1, integer: true });
  checkNumber("sampleSize", sampleSize, { min: 1 });
  const table = buildResources(listItems(log, options), options.prerequisites);
  const replay = new Replay(log, table);
  if (!table.resources.some(({ answers }) => answers > 0)) {
    const problem = "no event to learn from has both an item and an outcome";
    throw new LogError({ file: log.file }, problem, "Fill in content_id, and correct or score");
  }
  const random = Random.fromSeed(seed, "knowledge");
  const sample = sampleSpans(log, sampleSize, random);
  const free = freeCoordinates(log, table);

  let point = priors.map(({ mean }) => mean);
  let skillDifficulty = table.skills.map(() => 0);
  let variance = 1;
  const filterAt = (coordinates: readonly number[]): Filter => ({
    dynamics: dynamicsAt(coordinates),
    prerequisites: table.prerequisites,
    skillDifficulty,
  });
  const fitDifficulties = (): DifficultyPrior => {
    const evidence = replay.gatherEvidence(filterAt(point));
    const { prior, posterior } = fitDifficultyPrior(table, evidence, variance);
    variance = prior.variance;
    replay.setDifficulties(posterior);
    skillDifficulty = skillDifficulties(table, prior.mean);
    return prior;
  };

  fitDifficulties();
  fitDifficulties();
  let sceptical = true;
  for (let round = 1; ; round++) {
    options.signal?.throwIfAborted();
    options.onProgress?.({ stage: "Fitting difficulty and learning", done: round, total: rounds });
    const local = linearize(replay, sample, point, free, filterAt, sceptical);
    const plausible = Array.from({ length: round === rounds ? draws : 0 }, () =>
      dynamicsAt(newtonStep(local, point, free, random)),
    );
    point = newtonStep(local, point, free);
    if (round >= firstTest && point[rateAt] > shown * deviationOf(local, free.indexOf(rateAt))) {
      sceptical = false;
    }
    point[rateAt] = Math.max(leastRate, point[rateAt]);
    const difficultyPrior = fitDifficulties();
    if (round < rounds) continue;
    const dynamics = dynamicsAt(point);
    return { saved: { ...table, dynamics, plausible, difficultyPrior, skillDifficulty }, replay };
  }
}

/**
 * The point after one Newton step, which goes no further than a prior deviation. With `random`, the
 * learners are reweighted and the prior is moved, so that the result is a draw from the posterior
 * which allows for one learner's answers being related (Newton & Raftery 1994).
 */
function newtonStep(
  { curvature, scores }: Linearized,
  point: readonly number[],
  free: readonly number[],
  random?: Random,
): number[] {
  const weights = Array.from({ length: scores.rows }, () => random?.normal(1) ?? 1);
  const pull = free.map((at) => {
    const { mean, deviation } = priors[at];
    return ((random?.normal(mean, deviation) ?? mean) - point[at]) / deviation ** 2;
  });
  const slope = Matrix.rowVector(weights).mmul(scores).add(Matrix.rowVector(pull));
  const step = solve(curvature, slope.transpose()).to1DArray();
  return point.map((value, at) => {
    const limit = random ? Infinity : priors[at].deviation;
    return value + Math.max(-limit, Math.min(limit, step[free.indexOf(at)] ?? 0));
  });
}

function deviationOf({ curvature }: Linearized, at: number): number {
  return Math.sqrt(inverse(curvature).get(at, at));
}

/** The first events of random learners, about `size` in all. */
function sampleSpans({ learner, learnerOffsets }: EventLog, size: number, random: Random): Span[] {
  const longest = Math.floor(Math.max(longestSpan, size / learner.values.length));
  const spans: Span[] = [];
  let taken = 0;
  for (const chosen of random.shuffle(Array.from(learner.values.keys()))) {
    if (taken >= size) break;
    const start = learnerOffsets[chosen];
    const end = Math.min(learnerOffsets[chosen + 1], start + longest);
    spans.push({ start, end });
    taken += end - start;
  }
  // In the log's order, many short spans are read from memory far faster.
  return spans.sort((a, b) => a.start - b.start);
}

/** The coordinates that can make a difference to this log. */
function freeCoordinates(log: EventLog, table: ResourceTable): number[] {
  const firstType = priors.findIndex(({ name }) => name === "typeFactors");
  return [...priors.keys()].filter((at) => {
    const { name } = priors[at];
    if (name === "memoryDays") return log.time !== undefined;
    if (name === "prerequisitePower") return table.prerequisites.some(({ length }) => length > 0);
    return (
      name !== "typeFactors" || (table.types.length > 1 && at - firstType < table.types.length)
    );
  });
}
