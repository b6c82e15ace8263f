import { type DecisionLog, LogError, type Matrix } from "@lp/core";

/** One logged decision. A field that one step has, every step must have. */
export interface Step {
  /** The action taken, counted from 0. */
  action: number;
  reward: number;
  /** The probability that the logging policy gave `action`. Without it, it is estimated. */
  propensity?: number;
  /** The target policy's probability of each action. Not needed with the `policy` option. */
  targetProbs?: ArrayLike<number>;
  /** The target policy's value of each action, from a model fitted on other learners. */
  q?: ArrayLike<number>;
  /** What was known before the decision. */
  state?: ArrayLike<number>;
  /** 1 for each action that was available, 0 for the others. */
  mask?: ArrayLike<number>;
  /** The logging policy's probability of each action, for an exact check of support. */
  loggingProbs?: ArrayLike<number>;
}

/** One learner's decisions in one session, in order. */
export interface Episode {
  learner: string | number;
  steps: readonly Step[];
  /** False if the log cut the episode off. @defaultValue true */
  terminal?: boolean;
  /** A group to report on, known before the episode began. */
  stratum?: string;
}

/** A decision log in columns, with what an evaluation can use beside them. */
export interface EvaluationLog extends DecisionLog {
  /** `[steps, actions]`: the logging policy's probabilities, for an exact check of support. */
  loggingProbs?: Matrix;
  /** `[episodes]`: groups to report on, known before each episode began. */
  strata?: readonly (string | undefined)[];
  /** For errors: where the log came from, and each step's row there. */
  file?: string;
  sourceRow?: Int32Array;
}

/** Episodes as plain objects, or in columns, which are used without copying. */
export type LogInput = readonly Episode[] | EvaluationLog;

/** A policy as a function from a state, and the available actions, to each action's probability. */
export type PolicyFunction = (state: Float32Array, mask?: Uint8Array) => ArrayLike<number>;

/** Converts episodes to columns, and checks that the columns fit together. */
export function toLog(input: LogInput, policy?: PolicyFunction): EvaluationLog {
  if (typeof input !== "object" || input === null || !("length" in input || "action" in input)) {
    const remedy = "Pass an array of { learner, steps }, or a DecisionLog";
    throw new LogError({}, `expected episodes, got ${describe(input)}`, remedy);
  }
  const log = "action" in input ? input : pack(input, policy);
  checkShapes(log);
  return policy ? { ...log, targetProbs: applyPolicy(log, policy) } : log;
}

function pack(input: readonly Episode[], policy?: PolicyFunction): EvaluationLog {
  const byLearner = new Map<string, number>();
  const learnerOf = new Int32Array(input.length);
  const firstRow = new Int32Array(input.length + 1);
  const kept: number[] = [];
  let adjacent = true;
  for (let index = 0; index < input.length; index++) {
    const { learner, steps } = input[index] ?? {};
    const named = (typeof learner === "string" && learner !== "") || Number.isFinite(learner);
    if (!named || !Array.isArray(steps)) {
      const problem = `episode ${index + 1} has no ${named ? "array of steps" : "learner"}`;
      throw new LogError({}, problem, "Give each episode as { learner, steps }");
    }
    firstRow[index + 1] = firstRow[index] + steps.length;
    if (steps.length === 0) continue;
    const known = byLearner.get(String(learner));
    learnerOf[index] = known ?? byLearner.size;
    if (known === undefined) byLearner.set(String(learner), byLearner.size);
    else if (known !== byLearner.size - 1) adjacent = false;
    kept.push(index);
  }
  if (!adjacent) kept.sort((a, b) => learnerOf[a] - learnerOf[b]);

  const rows = firstRow[input.length];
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
    sourceRow: new Int32Array(rows),
  };
  let row = 0;
  kept.forEach((index, episode) => {
    const { steps, terminal = true } = input[index];
    for (let time = 0; time < steps.length; time++, row++) {
      const step: Step = steps[time] ?? {};
      const source = firstRow[index] + time + 1;
      log.sourceRow[row] = source;
      if (!(Number.isInteger(step.action) && step.action >= 0 && step.action < actionCount)) {
        throw fieldError(source, "action", `a whole number below ${actionCount}`, step.action);
      }
      log.action[row] = step.action;
      log.reward[row] = numberOf(step.reward, source, "reward");
      if (log.propensity) log.propensity[row] = numberOf(step.propensity, source, "propensity");
      else if (step.propensity != null)
        throw fieldError(source, "propensity", none, step.propensity);
      copy(step.targetProbs, log.targetProbs, row, actionCount, source, "targetProbs");
      copy(step.q, log.q, row, actionCount, source, "q");
      copy(step.loggingProbs, log.loggingProbs, row, actionCount, source, "loggingProbs");
      copy(step.mask, log.mask, row, actionCount, source, "mask");
      copy(step.state, sample.state && log.state, row, stateSize, source, "state");
    }
    log.episodeLearner[episode] = learnerOf[index];
    log.episodeOffsets[episode + 1] = row;
    log.terminal[episode] = terminal ? 1 : 0;
  });
  return log;
}

const none = "none, as the first step has none";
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
  source: number,
  name: string,
): void {
  if (column === undefined) {
    if (values != null) throw fieldError(source, name, none, values);
    return;
  }
  if (values?.length !== width) throw fieldError(source, name, `${width} numbers`, values);
  for (let index = 0, at = row * width; index < width; index++, at++) {
    column[at] = numberOf(values[index], source, name);
  }
}

function numberOf(value: unknown, row: number, column: string): number {
  if (typeof value === "number") return value;
  throw fieldError(row, column, "a number", value);
}

function fieldError(row: number, column: string, expected: string, value: unknown): LogError {
  const remedy = "Rows count steps through all the episodes; give every step the same fields";
  return new LogError({ row, column }, `expected ${expected}, got ${describe(value)}`, remedy);
}

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value !== "object" || value === null) return String(value);
  return "length" in value ? `a list of ${value.length}` : "an object";
}

function checkShapes(log: EvaluationLog): void {
  const rows = log.action.length;
  const episodes = log.episodeLearner.length;
  const cells = rows * log.actions.length;
  const lengths = {
    episodeOffsets: episodes + 1,
    terminal: episodes,
    strata: episodes,
    reward: rows,
    propensity: rows,
    state: rows * log.stateSize,
    mask: cells,
    targetProbs: cells,
    q: cells,
    loggingProbs: cells,
  };
  for (const [column, expected] of Object.entries(lengths)) {
    const length = log[column as keyof typeof lengths]?.length ?? expected;
    if (length === expected) continue;
    const remedy = `The log has ${episodes} episodes, ${rows} steps and ${log.actions.length} actions`;
    throw new LogError({ column }, `expected ${expected} values, got ${length}`, remedy);
  }
  const { episodeOffsets: offsets, episodeLearner, learners } = log;
  let sound = offsets[0] === 0 && offsets[episodes] === rows;
  for (let episode = 0; episode < episodes && sound; episode++) {
    sound = offsets[episode + 1] > offsets[episode] && episodeLearner[episode] in learners;
  }
  if (!sound) {
    const remedy = `Give each a learner and at least one step, with offsets from 0 to ${rows}`;
    throw new LogError({ column: "episodeOffsets" }, "the episodes do not fit the steps", remedy);
  }
}

function applyPolicy(log: EvaluationLog, policy: PolicyFunction): Float64Array {
  const { stateSize, state, mask } = log;
  const width = log.actions.length;
  const targetProbs = new Float64Array(log.action.length * width);
  for (let row = 0; row < log.action.length; row++) {
    const probabilities = policy(
      state.subarray(row * stateSize, (row + 1) * stateSize),
      mask?.subarray(row * width, (row + 1) * width),
    );
    copy(probabilities, targetProbs, row, width, log.sourceRow?.[row] ?? row + 1, "targetProbs");
  }
  return targetProbs;
}
