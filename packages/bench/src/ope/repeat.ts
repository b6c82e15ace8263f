import { Random } from "@lp/core";
import { type Evaluation, evaluate, prepareQ, type QModel } from "@lp/ope";
import {
  atSteps,
  bestPolicy,
  exactValue,
  mixPolicies,
  simulateDecisions,
  type TabularLog,
  type TabularProblem,
  tabularProblem,
} from "@lp/simulator";
import type { Case } from "./cases.ts";

export interface Repetitions {
  horizon: number;
  /** The target's true value, and that minus the logger's. */
  value: number;
  gain: number;
  results: Evaluation[];
}

/** A value model serves this many repetitions, as fitting one costs more than all the rest. */
const repetitionsPerModel = 25;
const resamples = 100;

/** Evaluates one case's target on `count` fresh logs. */
export async function repeat(
  setting: Case,
  count: number,
  firstSeed: number,
): Promise<Repetitions> {
  const problem = tabularProblem(setting.problem, setting);
  const logged = exactValue(problem, problem.logger).value;
  const best = bestPolicy(problem);
  let target = mixPolicies(problem.logger, best, setting.share);
  if (setting.gain !== undefined) {
    // The standard error depends a little on the target, so it is measured near the final one.
    target = targetGaining(problem, setting.share, 0);
    for (let round = 0; round < 2 && setting.gain > 0; round++) {
      const pilot = await evaluateMany(problem, target, setting, 150, 1e6);
      const error = deviation(pilot.map(({ improvements }) => improvements.wdr.value ?? 0));
      target = targetGaining(problem, setting.share, setting.gain * error);
    }
  }
  const { value } = exactValue(problem, target);
  const results = await evaluateMany(problem, target, setting, count, firstSeed);
  return { horizon: problem.horizon, value, gain: value - logged, results };
}

async function evaluateMany(
  problem: TabularProblem,
  target: Float64Array,
  setting: Case,
  count: number,
  firstSeed: number,
): Promise<Evaluation[]> {
  const logOf = (seed: number): TabularLog =>
    obscure(simulateDecisions(problem, { ...setting, seed }), setting, seed);
  const random = Random.fromSeed(firstSeed, "wrong values");
  const exact = exactValue(problem, target).q;
  const results: Evaluation[] = [];
  let model: QModel | undefined;
  let wrong: Float64Array | undefined;
  for (let seed = firstSeed; seed < firstSeed + count; seed++) {
    if ((seed - firstSeed) % repetitionsPerModel === 0) {
      if (setting.values === "wrong") wrong = exact.map((value) => random.normal(0.5 * value, 0.5));
      const others = setting.values ? undefined : logOf(-seed - 1);
      model = others && (await (await prepareQ(others)).fit(atSteps(target, others)));
    }
    const log = logOf(seed);
    const q = wrong ? atSteps(wrong, log) : await model?.predict(log);
    results.push(evaluate({ ...log, targetProbs: atSteps(target, log), q }, { resamples, seed }));
  }
  return results;
}

function obscure(log: TabularLog, { state }: Case, seed: number): TabularLog {
  if (state === undefined) return log;
  const random = Random.fromSeed(seed, "state noise");
  const change =
    state === "noisy"
      ? (value: number): number => value + 0.5 * random.uniform()
      : (value: number, index: number): number => (index % log.stateSize === 0 ? 0 : value);
  return { ...log, state: log.state.map(change) };
}

/** Mixes the best and the worst actions so that the target gains exactly `gain`. */
function targetGaining(problem: TabularProblem, share: number, gain: number): Float64Array {
  const { value, q } = exactValue(problem, problem.logger);
  const width = problem.actions.length;
  const worst = q.map((_, at) => {
    const row = q.subarray(at - (at % width), at - (at % width) + width);
    return Number(row.indexOf(Math.min(...row)) === at % width);
  });
  const best = bestPolicy(problem);
  const mixed = (quality: number): Float64Array =>
    mixPolicies(problem.logger, mixPolicies(worst, best, quality), share);
  let [low, high] = [0, 1];
  while (high - low > 1e-12) {
    const middle = (low + high) / 2;
    if (exactValue(problem, mixed(middle)).value - value < gain) low = middle;
    else high = middle;
  }
  return mixed(low);
}

/** The root mean square about `center`, by default the mean. */
export function deviation(values: readonly number[], center?: number): number {
  const mean = (list: readonly number[]): number =>
    list.reduce((sum, value) => sum + value, 0) / list.length;
  const middle = center ?? mean(values);
  return Math.sqrt(mean(values.map((value) => (value - middle) ** 2)));
}
