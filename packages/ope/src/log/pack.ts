import { LogError, type Matrix } from "@lp/core";
import type { Episode, EvaluationLog, PolicyFunction, Step } from "./input.ts";

/** Converts episodes to columns, keeping their order. */
export function pack(input: readonly Episode[], policy?: PolicyFunction): EvaluationLog {
  const byLearner = new Map<string, number>();
  const learnerOf = new Int32Array(input.length);

  const kept: number[] = [];
  let rows = 0;
  for (let index = 0; index < input.length; index++) {
    const { learner, steps } = input[index] ?? {};
    const named = (typeof learner === "string" && learner !== "") || Number.isFinite(learner);
    if (!named || !Array.isArray(steps)) {
      const problem = `episode ${index + 1} has no ${named ? "array of steps" : "learner"}`;
      throw new LogError({}, problem, "Give each episode as { learner, steps }");
    }
    rows += steps.length;
    if (steps.length === 0) continue;
    const known = byLearner.get(String(learner));
    learnerOf[index] = known ?? byLearner.size;
    if (known === undefined) byLearner.set(String(learner), byLearner.size);

    kept.push(index);
  }

  const sample: Partial<Step> = input[kept[0]]?.steps[0] ?? {};
  const stateSize = sample.state?.length ?? 0;
  const perAction = sample.targetProbs ?? sample.q ?? sample.mask ?? sample.loggingProbs;
  const actionCount =
    (perAction ?? policy?.(Float32Array.from(sample.state ?? [])))?.length ?? countActions(input);
  const table = (field: unknown): Float64Array | undefined =>
    field == null ? undefined : new Float64Array(rows * actionCount);
  const log = {
    actions: Array.from({ length: actionCount }, (_, action) => String(action)),
    learners: [...byLearner.keys()],
    episodeLearner: new Int32Array(kept.length),
    episodeOffsets: new Int32Array(kept.length + 1),
    terminal: new Uint8Array(kept.length),
    action: new Int32Array(rows),
    reward: new Float64Array(rows),
    propensity: sample.propensity == null ? undefined : new Float64Array(rows),
    stateSize,
    state: new Float32Array(rows * stateSize),
    mask: sample.mask && new Uint8Array(rows * actionCount),
    targetProbs: table(sample.targetProbs),
    q: table(sample.q),
    loggingProbs: table(sample.loggingProbs),
    strata: kept.map((index) => input[index].stratum),
  };
  let row = 0;
  kept.forEach((index, episode) => {
    const { steps, terminal = true } = input[index];
    for (let time = 0; time < steps.length; time++, row++) {
      const step: Step = steps[time] ?? {};

      if (!(Number.isInteger(step.action) && step.action >= 0 && step.action < actionCount)) {
        throw fieldError(
          row,
          "action",
          `a whole number below ${actionCount}`,
          step.action,
          numbering,
        );
      }
      log.action[row] = step.action;
      log.reward[row] = numberOf(step.reward, row, "reward");
      if (log.propensity) log.propensity[row] = numberOf(step.propensity, row, "propensity");
      else if (step.propensity != null) throw fieldError(row, "propensity", none, step.propensity);
      copy(step.targetProbs, log.targetProbs, row, actionCount, "targetProbs");
      copy(step.q, log.q, row, actionCount, "q");
      copy(step.loggingProbs, log.loggingProbs, row, actionCount, "loggingProbs");
      copy(step.mask, log.mask, row, actionCount, "mask");
      copy(step.state, sample.state && log.state, row, stateSize, "state");
    }
    log.episodeLearner[episode] = learnerOf[index];
    log.episodeOffsets[episode + 1] = row;
    log.terminal[episode] = terminal ? 1 : 0;
  });
  return log;
}

const none = "none, as the first step has none";
const sameFields = "Give every step the same fields";
const numbering = "Number the actions from 0, in the order of the target policy's probabilities";
const mostActions = 1e6;

function countActions(episodes: readonly Episode[]): number {
  let count = 0;
  for (const { steps } of episodes) {
    for (const step of steps) if (step?.action >= count) count = Math.floor(step.action) + 1;
  }
  return Math.min(count, mostActions);
}

function copy(
  values: ArrayLike<number> | undefined,
  column: Matrix | Uint8Array | undefined,
  row: number,
  width: number,
  name: string,
): void {
  if (column === undefined) {
    if (values != null) throw fieldError(row, name, none, values);
    return;
  }
  if (values != null && values.length === undefined) {
    throw fieldError(row, name, "a list of numbers", values, "Give it as an array");
  }
  if (values?.length !== width) throw fieldError(row, name, `${width} numbers`, values);
  for (let index = 0, at = row * width; index < width; index++, at++) {
    column[at] = numberOf(values[index], row, name);
  }
}

function numberOf(value: unknown, row: number, column: string): number {
  if (typeof value === "number") return value;
  const remedy = value == null ? sameFields : "Convert it to a number first";
  throw fieldError(row, column, "a number", value, remedy);
}

function fieldError(
  row: number,
  column: string,
  expected: string,
  value: unknown,
  remedy = sameFields,
): LogError {
  return new LogError(
    { row: row + 1, column },
    `expected ${expected}, got ${describe(value)}`,
    `${remedy}. Rows count steps through all the episodes`,
  );
}

export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Promise) return "a promise";
  return "length" in value ? `a list of ${value.length}` : "an object";
}

export function applyPolicy(log: EvaluationLog, policy: PolicyFunction): Float64Array {
  const { stateSize, state, mask } = log;
  const width = log.actions.length;
  const targetProbs = new Float64Array(log.action.length * width);
  for (let row = 0; row < log.action.length; row++) {
    const probabilities = policy(
      state.subarray(row * stateSize, (row + 1) * stateSize),
      mask?.subarray(row * width, (row + 1) * width),
    );
    if (probabilities?.length !== width) {
      const problem = `expected ${width} probabilities from the policy, got ${describe(probabilities)}`;
      const remedy =
        "Return one for each action, without awaiting; [0, 1] always takes action 1 of two";
      throw new LogError({ row: row + 1 }, problem, remedy);
    }
    copy(probabilities, targetProbs, row, width, "targetProbs");
  }
  return targetProbs;
}
