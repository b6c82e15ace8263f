import {
  checkNumber,
  type DecisionColumns,
  type DecisionLog,
  Random,
  withDefaults,
} from "@lp/core";
import { confounderShifts } from "./confounder.ts";
import type { TabularProblem } from "./problem.ts";
import type { Branch } from "./process.ts";
import type { PolicyTable } from "./solve.ts";

/** None of these changes any policy's true value. */
export interface DecisionLogOptions {
  /** @defaultValue 1000 */
  learners?: number;
  /** The number of the first learner, so that a large log can be made in parts. @defaultValue 0 */
  firstLearner?: number;
  /** For each learner. @defaultValue 1 */
  episodes?: number;
  /**
   * Makes a learner's episodes alike: each has a hidden offset to all rewards, and another for
   * each action, of this standard deviation. @defaultValue 0
   */
  learnerSpread?: number;
  /**
   * Γ, from 1 (none). Each step is a good or a bad day, which is not logged. It moves the reward by
   * ±`confounderEffect`, and the odds of each action by up to a factor of Γ from the logged
   * propensity, which is the average over both. @defaultValue 1
   */
  confounding?: number;
  /** @defaultValue 0.5 */
  confounderEffect?: number;
  /** Whether the log has propensities. @defaultValue true */
  propensities?: boolean;
  /** @defaultValue 1 */
  seed?: number;
}

/** A decision log that also says where each step lies in its problem. */
export interface TabularLog extends DecisionLog {
  /** `[steps]`: each step's row in the problem's tables. */
  cell: Int32Array;
}

const defaults: Required<DecisionLogOptions> = {
  learners: 1000,
  firstLearner: 0,
  episodes: 1,
  learnerSpread: 0,
  confounding: 1,
  confounderEffect: 0.5,
  propensities: true,
  seed: 1,
};

function settle(options: DecisionLogOptions): Required<DecisionLogOptions> {
  const settings = withDefaults(defaults, options);
  checkNumber("learners", settings.learners, { min: 1, integer: true });
  checkNumber("firstLearner", settings.firstLearner, { min: 0, integer: true });
  checkNumber("episodes", settings.episodes, { min: 1, integer: true });
  checkNumber("learnerSpread", settings.learnerSpread, { min: 0 });
  checkNumber("confounding", settings.confounding, { min: 1 });
  checkNumber("confounderEffect", settings.confounderEffect);
  return settings;
}

/** Logs episodes of `problem` under its logging policy. */
export function simulateDecisions(
  problem: TabularProblem,
  options: DecisionLogOptions = {},
): TabularLog {
  const settings = settle(options);
  const { learners, firstLearner, episodes, learnerSpread, confounding } = settings;
  const { horizon, branches, starts, logger, noise, cutOffHazard } = problem;
  const capacity = learners * episodes * horizon;
  checkNumber("learners × episodes × horizon", capacity, { max: 1e8 });

  const random = Random.fromSeed(settings.seed, `decisions from ${firstLearner}`);
  const actionCount = problem.actions.length;
  const shifts = confounderShifts(problem, confounding);
  const goodDay = logger.map((chance, index) => chance + shifts[index]);
  const badDay = logger.map((chance, index) => chance - shifts[index]);
  const cell = new Int32Array(capacity);
  const action = new Int32Array(capacity);
  const reward = new Float64Array(capacity);
  const propensity = new Float64Array(capacity);
  const episodeOffsets = new Int32Array(learners * episodes + 1);
  const terminal = new Uint8Array(learners * episodes).fill(1);
  const offsets = new Float64Array(actionCount);
  let row = 0;
  for (let episode = 0; episode < terminal.length; episode++) {
    if (learnerSpread > 0 && episode % episodes === 0) {
      const shared = random.normal(0, learnerSpread);
      offsets.set(offsets.map(() => random.normal(shared, learnerSpread)));
    }
    let state: number | undefined = starts[random.integer(starts.length)];
    for (let step = 0; step < horizon && state !== undefined; step++, row++) {
      if (step > 0 && cutOffHazard > 0 && random.uniform() < cutOffHazard) {
        terminal[episode] = 0;
        break;
      }
      const day = confounding > 1 ? 2 * random.integer(2) - 1 : 0;
      cell[row] = step * branches.length + state;
      const start = cell[row] * actionCount;
      const chosen = random.categorical(day > 0 ? goodDay : badDay, start, actionCount);
      const branch = drawBranch(branches[state][chosen], random);
      const mean = branch.reward + offsets[chosen] + day * settings.confounderEffect;
      action[row] = chosen;
      propensity[row] = logger[start + chosen];
      reward[row] = noise > 0 ? random.normal(mean, noise) : mean;
      state = branch.next;
    }
    episodeOffsets[episode + 1] = row;
  }

  const cells = cell.subarray(0, row);
  return {
    actions: problem.actions,
    learners: Array.from({ length: learners }, (_, learner) => `s${firstLearner + learner}`),
    episodeLearner: new Int32Array(terminal.length).map((_, episode) =>
      Math.floor(episode / episodes),
    ),
    episodeOffsets,
    terminal,
    cell: cells,
    action: action.subarray(0, row),
    reward: reward.subarray(0, row),
    propensity: settings.propensities ? propensity.subarray(0, row) : undefined,
    stateSize: problem.stateSize,
    state: gather(problem.cells.state, problem.stateSize, cells),
  };
}

function drawBranch(branches: Branch<number>[], random: Random): Branch<number> {
  let remaining = random.uniform();
  for (const branch of branches) {
    remaining -= branch.probability;
    if (remaining < 0) return branch;
  }
  return branches[branches.length - 1];
}

function gather<Table extends PolicyTable>(table: Table, width: number, rows: Int32Array): Table {
  const gathered = new (table.constructor as new (length: number) => Table)(rows.length * width);
  for (let row = 0, next = 0; row < rows.length; row++) {
    const start = rows[row] * width;
    for (let column = 0; column < width; column++) gathered[next++] = table[start + column];
  }
  return gathered;
}

/** Looks up a `[cells, actions]` table at each logged step, to make `targetProbs` or `q`. */
export function atSteps<Table extends PolicyTable>(table: Table, log: TabularLog): Table {
  return gather(table, log.actions.length, log.cell);
}

/**
 * The log as a file would hold it. Actions are written as their numbers, so that whatever reads
 * them keeps the problem's order.
 */
export function decisionColumns(log: DecisionLog): DecisionColumns {
  const { episodeOffsets, episodeLearner } = log;
  const length = log.action.length;
  const learner = new Int32Array(length);
  const episode = new Int32Array(length);
  const step = new Float64Array(length);
  const terminal = new Uint8Array(length);
  let ordinal = 0;
  let most = 0;
  for (let index = 0; index < episodeLearner.length; index++) {
    const [start, end] = [episodeOffsets[index], episodeOffsets[index + 1]];
    ordinal = episodeLearner[index] === episodeLearner[index - 1] ? ordinal + 1 : 0;
    most = Math.max(most, ordinal);
    learner.fill(episodeLearner[index], start, end);
    episode.fill(ordinal, start, end);
    for (let row = start; row < end; row++) step[row] = row - start;
    terminal[end - 1] = log.terminal[index];
  }
  const numerals = (count: number): string[] => Array.from({ length: count }, (_, n) => `${n}`);
  return {
    length,
    learner: { codes: learner, values: log.learners },
    episode: { codes: episode, values: numerals(most + 1) },
    step,
    action: { codes: log.action, values: numerals(log.actions.length) },
    reward: log.reward,
    propensity: log.propensity,
    terminal,
    stateSize: log.stateSize,
    state: new Float64Array(log.state),
    targetProbs: log.targetProbs && new Float64Array(log.targetProbs),
    q: log.q && new Float64Array(log.q),
  };
}
