import { inverse, Matrix, solve } from "ml-matrix";
import { AbilityParameters } from "./ability.ts";
import type { EventEncoding } from "./encoding.ts";
import type { Difficulties } from "./fit-difficulty.ts";
import { growthScore } from "./growth.ts";
import type { Replay } from "./replay.ts";

const defaultAbility = new AbilityParameters();

/** A parameter to fit, with its prior's standard deviation and its bounds. */
type Free = [name: keyof AbilityParameters, deviation: number, least: number, most: number];

const answering: Free[] = [
  ["aptitudeVariance", 1, 0.05, 6],
  ["skillVariance", 0.5, 0.05, 4],
  ["guess", 0.1, 0, 0.4],
  ["slip", 0.03, 0, 0.15],
  ["forgetting", 0.05, 0, 1],
  ["seenBonus", 0.5, 0, 4],
  ["sessionBonus", 0.5, 0, 4],
  ["hintedBonus", 1, -2, 5],
  ["askedBonus", 2, -8, 5],
  ["hintSignal", 0.5, -2, 1],
];
const rates: Free[] = [
  ["attemptRate", 0.2, 0, 1],
  ["hintedRate", 0.1, 0, 1],
  ["exampleRate", 0.1, 0, 1],
  ["instructionRate", 0.1, 0, 1],
];
const shape: Free[] = [
  ["bestMargin", 0.4, -1, 1.5],
  ["bestAidedMargin", 0.4, -2, 1.5],
  ["narrowness", 0.15, 0, 0.6],
  ["staleness", 0.3, 0, 2],
  ["massing", 0.1, 0, 1],
  ["saturation", 0.05, 0, 1],
  ["readiness", 0.2, -0.5, 0.5],
];

/** The events that each round reads. A few bring the fit near, and the last round makes it exact. */
const schedule = [20_000, 20_000, 20_000, 40_000, 120_000];

/** The step of a numerical derivative. */
const nudge = 1e-5;
/** Of the prior on a round's shift and stretch of the difficulties. */
const difficultyDeviation = 0.2;

/** The χ² above which the rates of learning are taken to be real: p < 0.001 with four of them. */
const significantRates = 20;
/** The same for the z-score of growth. */
const significantGrowth = 3.1;

/**
 * Fits the model of ability and the items' difficulties together, by the likelihood of each answer
 * given the learner's earlier ones. Where the answers show no clear learning, the rates are zero,
 * so that no policy is paid for learning that was only assumed.
 *
 * Unless items have `sharedSkills`, a rate rests on repeats of one item, and may be mere memory of
 * its answer. It then counts only if learners also grow better at items that are new to them.
 */
export function fitAbility(
  replay: Replay,
  difficulties: Difficulties,
  sharedSkills: boolean,
): Pick<EventEncoding, "ability" | "showsLearning"> {
  let fit = { model: { ...defaultAbility, askRate: replay.askRate() }, evidence: 0 };
  difficulties.improve(fit.model);
  for (const [round, events] of schedule.entries()) {
    difficulties.improve(fit.model);
    const free = [...rates, ...answering, ...(round > 0 ? shape : [])];
    fit = improveModel(replay, difficulties, fit.model, free, events);
  }
  const unlearning = { ...fit.model, ...Object.fromEntries(rates.map(([name]) => [name, 0])) };
  const grows = (): boolean =>
    growthScore(replay, unlearning, difficulties.heldOut()) > significantGrowth;
  const hasRates = fit.evidence > significantRates;
  const showsLearning = (hasRates && sharedSkills) || grows();
  const ability = hasRates && showsLearning ? fit.model : unlearning;
  for (let round = 0; round < 2; round++) difficulties.improve(ability);
  return { ability, showsLearning };
}

/**
 * One step of Fisher scoring with numerical derivatives. The difficulties may shift and stretch in
 * the same step, since they trade off against guessing, and taking turns would crawl.
 * `evidence` is the Wald statistic of the rates, which come first in `fitted`.
 */
function improveModel(
  replay: Replay,
  difficulties: Difficulties,
  model: AbilityParameters,
  fitted: readonly Free[],
  eventLimit: number,
): { model: AbilityParameters; evidence: number } {
  const { values, reliability } = difficulties;
  const count = Math.min(eventLimit, replay.items.length);
  const unchanged = difficulties.heldOut(values, count);
  const predict = (changed: AbilityParameters, moved?: Float64Array): Float64Array => {
    const success = new Float64Array(count);
    replay.run(changed, moved ? difficulties.heldOut(moved, count) : unchanged, success);
    return success;
  };
  // Stretching the difficulties that rest on few answers would only fit those answers' noise.
  const stretch = values.map((value, item) => (reliability[item] > 0.9 ? value : 0));
  const shifted = values.map((value) => value + nudge);
  const stretched = values.map((value, item) => value + nudge * stretch[item]);
  const { information, score } = normalEquations(replay.outcomes, predict(model), [
    ...fitted.map(([name]) => predict({ ...model, [name]: model[name] + nudge })),
    predict(model, shifted),
    predict(model, stretched),
  ]);
  for (const row of score.keys()) {
    const [name, deviation = difficultyDeviation] = fitted[row] ?? [];
    information[row][row] += 1 / deviation ** 2;
    if (name) score[row] -= (model[name] - defaultAbility[name]) / deviation ** 2;
  }

  // The rates' covariance is taken with the shape held still, as a rate of 0 has no shape.
  const kept = [...score.keys()].filter((row) => !shape.includes(fitted[row]));
  const covariance = inverse(new Matrix(information).selection(kept, kept));
  const step = boundedStep(information, score, model, fitted);
  const [shift, scaling] = step.slice(fitted.length);
  values.set(values.map((value, item) => value + shift + scaling * stretch[item]));
  const changes = fitted.map(([name, , least, most], row) => [
    name,
    Math.max(least, Math.min(most, model[name] + step[row])),
  ]);
  const improved: AbilityParameters = { ...model, ...Object.fromEntries(changes) };
  const found = Matrix.columnVector(rates.map(([name]) => improved[name]));
  const block = covariance.subMatrix(0, rates.length - 1, 0, rates.length - 1);
  return { model: improved, evidence: found.dot(solve(block, found)) };
}

/** Fisher's information and the score, from predictions at `base` and with each parameter `nudged`. */
function normalEquations(
  outcomes: readonly number[],
  base: Float64Array,
  nudged: readonly Float64Array[],
): { information: Float64Array[]; score: Float64Array } {
  const size = nudged.length;
  const information = nudged.map(() => new Float64Array(size));
  const score = new Float64Array(size);
  const gradient = new Float64Array(size);
  for (let event = 0; event < base.length; event++) {
    if (Number.isNaN(outcomes[event])) continue;
    const weight = 1 / (base[event] * (1 - base[event]) + 1e-3);
    for (let row = 0; row < size; row++) {
      gradient[row] = (nudged[row][event] - base[event]) / nudge;
      const weighted = weight * gradient[row];
      const sums = information[row];
      score[row] += weighted * (outcomes[event] - base[event]);
      for (let column = 0; column <= row; column++) sums[column] += weighted * gradient[column];
    }
  }
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < row; column++)
      information[column][row] = information[row][column];
  }
  return { information, score };
}

/** Solves for the step, pinning each parameter that would cross a bound to it and solving again. */
function boundedStep(
  information: Float64Array[],
  score: Float64Array,
  model: AbilityParameters,
  fitted: readonly Free[],
): number[] {
  const pinned = new Set<number>();
  for (;;) {
    const step = solve(new Matrix(information), Matrix.columnVector(score)).to1DArray();
    const row = fitted.findIndex(
      ([name, , least, most], index) =>
        !pinned.has(index) &&
        (model[name] + step[index] < least || model[name] + step[index] > most),
    );
    if (row < 0) return step;
    const [name, , least, most] = fitted[row];
    pinned.add(row);
    information[row].fill(0)[row] = 1;
    score[row] = (step[row] < 0 ? least : most) - model[name];
  }
}
