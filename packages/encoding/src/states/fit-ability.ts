import { Matrix, solve } from "ml-matrix";
import type { AbilityParameters } from "./ability.ts";
import type { Difficulties } from "./fit-difficulty.ts";
import type { Replay } from "./replay.ts";

/** Also the means of the priors, on which a small log falls back. */
export const defaultAbility: AbilityParameters = {
  aptitudeVariance: 0.7,
  skillVariance: 0.4,
  volatility: 0.03,
  guess: 0.1,
  slip: 0.02,
  practiceRate: 0.05,
  scaffoldRate: 0.05,
  forgetting: 0.01,
  seenBonus: 0,
  sessionBonus: 0,
};

/** What is fitted, each with its prior's standard deviation and its bounds. */
const fitted: [name: keyof AbilityParameters, deviation: number, least: number, most: number][] = [
  ["aptitudeVariance", 0.5, 0.05, 6],
  ["skillVariance", 0.3, 0.05, 4],
  ["guess", 0.1, 0, 0.4],
  ["slip", 0.03, 0, 0.15],
  ["practiceRate", 0.1, 0, 1],
  ["scaffoldRate", 0.1, 0, 1.5],
  ["forgetting", 0.05, 0, 1],
  ["seenBonus", 0.5, 0, 4],
  ["sessionBonus", 0.5, 0, 4],
];

/** Events enough to fix these few numbers. */
const eventLimit = 40_000;

/**
 * Fits the model of ability and the items' difficulties together, by the likelihood of each answer
 * given the learner's earlier ones. The model allows for learning here, or items that come late in
 * a course would be rated easy, and serving them early would look like a loss.
 */
export function fitAbility(replay: Replay, difficulties: Difficulties): AbilityParameters {
  let model = defaultAbility;
  difficulties.improve(model);
  for (let round = 0; round < 4; round++) {
    difficulties.improve(model);
    model = improveModel(replay, difficulties, model);
    difficulties.improve(model);
  }
  return model;
}

/**
 * One step of Fisher scoring with numerical derivatives. The difficulties may shift and stretch in
 * the same step, since they trade off against guessing, and taking turns would crawl.
 */
function improveModel(
  replay: Replay,
  { values, reliability }: Difficulties,
  model: AbilityParameters,
): AbilityParameters {
  const predict = (changed: AbilityParameters, difficulties = values): Float64Array => {
    const success = new Float64Array(Math.min(eventLimit, replay.items.length));
    replay.run(changed, difficulties, success);
    return success;
  };
  // Stretching the difficulties that rest on few answers would only fit those answers' noise.
  const stretch = values.map((value, item) => (reliability[item] > 0.9 ? value : 0));
  const nudge = 1e-5;
  const base = predict(model);
  const nudged = [
    ...fitted.map(([name]) => predict({ ...model, [name]: model[name] + nudge })),
    predict(
      model,
      values.map((value) => value + nudge),
    ),
    predict(
      model,
      values.map((value, item) => value + nudge * stretch[item]),
    ),
  ];
  const size = nudged.length;
  const information = Array.from(nudged, () => new Float64Array(size));
  const score = new Float64Array(size);
  const gradient = new Float64Array(size);
  for (let event = 0; event < base.length; event++) {
    if (Number.isNaN(replay.outcomes[event])) continue;
    const weight = 1 / (base[event] * (1 - base[event]) + 1e-3);
    for (let row = 0; row < size; row++) {
      gradient[row] = (nudged[row][event] - base[event]) / nudge;
      score[row] += weight * gradient[row] * (replay.outcomes[event] - base[event]);
      for (let column = 0; column <= row; column++) {
        information[row][column] += weight * gradient[row] * gradient[column];
      }
    }
  }
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < row; column++)
      information[column][row] = information[row][column];
    const [name, deviation = 0.2] = fitted[row] ?? [];
    information[row][row] += 1 / deviation ** 2;
    if (name) score[row] -= (model[name] - defaultAbility[name]) / deviation ** 2;
  }

  const step = boundedStep(information, score, model);
  values.set(values.map((value, item) => value + step[size - 2] + step[size - 1] * stretch[item]));
  const changes = fitted.map(([name, , least, most], row) => [
    name,
    Math.max(least, Math.min(most, model[name] + step[row])),
  ]);
  return { ...model, ...Object.fromEntries(changes) };
}

/** Solves for the step, pinning each parameter that would cross a bound to it and solving again. */
function boundedStep(
  information: Float64Array[],
  score: Float64Array,
  model: AbilityParameters,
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
