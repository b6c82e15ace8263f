import { checkNumber, type JobOptions, LogError, Random, withDefaults } from "@lp/core";
import type { EventLog } from "@lp/encoding";
import { Matrix, solve } from "ml-matrix";
import { buildResources, type Course, listItems, type ResourceTable } from "../resources.ts";
import type { Filter } from "./belief.ts";
import { type DifficultyPrior, fitDifficultyPrior, skillDifficulties } from "./difficulty.ts";
import { type Dynamics, dynamicsAt, priors, sigmoid } from "./dynamics.ts";
import { Replay, type Span } from "./replay.ts";

/** A fitted knowledge model, as plain data. It holds nothing about any one learner. */
export interface SavedKnowledge extends ResourceTable {
  dynamics: Dynamics;
  /** Other dynamics that the log could as well have come from: draws from the posterior. */
  plausible: Dynamics[];
  difficultyPrior: DifficultyPrior;
  skillDifficulty: number[];
}

export interface KnowledgeOptions extends Course, JobOptions {
  /** @defaultValue 1 */
  seed?: number;
  /** Rounds of fitting difficulties, then dynamics. @defaultValue 6 */
  rounds?: number;
  /** The dynamics are fitted to about this many events, and difficulties to all. @defaultValue 30,000 */
  sampleSize?: number;
}

const draws = 100;
const nudge = 1e-3;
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
  const sample = sampleSpans(replay.learners, sampleSize, random);
  const free = freeCoordinates(log, table);

  let point = priors.map(({ mean }) => mean);
  let skillDifficulty = table.skills.map(() => 0);
  let variance = 1;
  const filterAt = (coordinates: number[]): Filter => ({
    dynamics: dynamicsAt(coordinates),
    prerequisites: table.prerequisites,
    skillDifficulty,
  });
  const fitDifficulties = (): DifficultyPrior => {
    const evidence = replay.gatherEvidence(filterAt(point));
    const { prior, expected } = fitDifficultyPrior(table, evidence, variance);
    variance = prior.variance;
    replay.setDifficulties(evidence, expected, variance);
    skillDifficulty = skillDifficulties(table, prior.mean);
    return prior;
  };

  // Difficulties go first, with no learning: a trend that they can explain is not credited to it.
  fitDifficulties();
  fitDifficulties();
  for (let round = 1; ; round++) {
    options.signal?.throwIfAborted();
    options.onProgress?.({ stage: "Fitting difficulty and learning", done: round, total: rounds });
    const { curvature, scores } = linearize(replay, sample, point, free, filterAt);
    const stepFor = (weigh: () => number, anchor: (at: number) => number): number[] => {
      const pull = free.map((at) => (anchor(at) - point[at]) / priors[at].deviation ** 2);
      const slope = Matrix.rowVector(sample.map(weigh)).mmul(scores).add(Matrix.rowVector(pull));
      const step = solve(curvature, slope.transpose()).to1DArray();
      return priors.map((_, at) => step[free.indexOf(at)] ?? 0);
    };
    const step = stepFor(
      () => 1,
      (at) => priors[at].mean,
    );
    // Reweighting learners and moving the prior at random gives draws that allow for each learner's
    // answers being related (Newton & Raftery 1994; Lu & Van Roy 2017).
    const jitters = Array.from({ length: round === rounds ? draws : 0 }, () =>
      stepFor(
        () => random.normal(),
        (at) => random.normal(point[at], priors[at].deviation),
      ),
    );
    const within = (at: number): number =>
      Math.max(-priors[at].deviation, Math.min(priors[at].deviation, step[at]));
    point = point.map((value, at) => value + within(at));
    const difficultyPrior = fitDifficulties();
    if (round < rounds) continue;
    const plausible = jitters.map((jitter) =>
      dynamicsAt(point.map((value, at) => value + jitter[at])),
    );
    const dynamics = dynamicsAt(point);
    return { saved: { ...table, dynamics, plausible, difficultyPrior, skillDifficulty }, replay };
  }
}

function sampleSpans(learners: readonly Span[], size: number, random: Random): Span[] {
  const spans: Span[] = [];
  let taken = 0;
  for (const [start, end] of random.shuffle([...learners])) {
    if (taken >= size) break;
    const length = Math.min(end - start, Math.max(longestSpan, size / learners.length) | 0);
    spans.push([start, start + length]);
    taken += length;
  }
  return spans;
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

/**
 * The Gauss–Newton `curvature` `[free, free]` of the log posterior, and each learner's gradient of
 * the log likelihood, `scores` `[spans, free]`, by finite differences of the predicted logits.
 */
function linearize(
  replay: Replay,
  spans: readonly Span[],
  point: number[],
  free: readonly number[],
  filterAt: (coordinates: number[]) => Filter,
): { curvature: Matrix; scores: Matrix } {
  const filters = free.map((at) => filterAt(point.with(at, point[at] + nudge)));
  const centre = filterAt(point);
  const curvature = free.map((at, row) =>
    free.map((_, column) => (row === column ? priors[at].deviation ** -2 : 0)),
  );
  const slopes = new Float64Array(free.length);
  const scores = spans.map((span) => {
    const nudged = filters.map((filter) => {
      const logits = new Float64Array(span[1] - span[0]);
      replay.run(filter, [span], (row, logit) => {
        logits[row - span[0]] = logit;
      });
      return logits;
    });
    const score = free.map(() => 0);
    replay.run(centre, [span], (row, logit) => {
      const success = sigmoid(logit);
      for (let at = 0; at < free.length; at++)
        slopes[at] = (nudged[at][row - span[0]] - logit) / nudge;
      for (let at = 0; at < free.length; at++) {
        score[at] += slopes[at] * (replay.log.outcome[row] - success);
        const weighted = success * (1 - success) * slopes[at];
        for (let other = 0; other < free.length; other++)
          curvature[at][other] += weighted * slopes[other];
      }
    });
    return score;
  });
  return { curvature: new Matrix(curvature), scores: new Matrix(scores) };
}
