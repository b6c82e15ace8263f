import { type DecisionColumns, type DecisionLog, hashText, LogError } from "@lp/core";
import { actionVocabulary, indexActions } from "./action-names.ts";
import { checkPropensity, type NumberColumn, pickRows, rowError, usedValues } from "./columns.ts";
import { groupRows } from "./group.ts";
import { applyScaler, fitScaler, type Scaler } from "./scaler.ts";
import { parts, type SplitOptions, splitLearners } from "./split.ts";

/** The options of {@link encodeDecisions}. */
export interface DecisionOptions {
  /** The actions in order, including any that the log never shows. By default, from the log. */
  actions?: readonly string[];
  /** A saved model's scaler. By default, one is fitted on the training learners. */
  scaler?: Scaler;
  split?: SplitOptions;
  onNotice?: (message: string) => void;
}

/** What {@link encodeDecisions} gives. */
export interface EncodedDecisions {
  log: DecisionLog;
  scaler: Scaler;
  /** For each action, whether the log ever shows it. A policy should never choose the others. */
  logged: boolean[];
}

/**
 * Groups a decision log into episodes and scales its states. Episodes are named within a learner.
 * With no `step`, each row is a one-step episode; with no `terminal`, last steps are terminal.
 */
export function encodeDecisions(
  columns: DecisionColumns,
  options: DecisionOptions = {},
): EncodedDecisions {
  checkRows(columns);
  const { stateSize, targetProbs, q, mask, propensity } = columns;
  const actions = actionsOf(columns, options.actions);
  if (options.scaler && options.scaler.center.length !== stateSize) {
    const problem = `found ${stateSize} state_ columns, but the model has ${options.scaler.center.length}`;
    const remedy = "Give the features that the model was trained on";
    throw new LogError({ file: columns.file }, problem, remedy);
  }
  if (columns.episode && !columns.step) {
    options.onNotice?.("There is no step column, so each row is a one-step episode.");
  }
  const action = indexActions(columns, columns.action, actions);
  checkAvailable(columns, action, actions.length);
  const logged = actions.map(() => false);
  for (let row = 0; row < action.length; row++) logged[action[row]] = true;
  const scaler =
    options.scaler ?? fitScaler(columns.state, stateSize, scalingRows(columns, options.split));

  const { rows, ...episodes } = groupEpisodes(columns);
  const inPlace = rows.every((row, index) => row === index);
  const pick = <T extends NumberColumn>(column: T, size = 1): T =>
    inPlace ? column : pickRows(column, rows, size);
  const log: DecisionLog = {
    actions,
    ...episodes,
    action: pick(action),
    reward: pick(columns.reward),
    propensity: propensity && pick(propensity),
    stateSize,
    state: pick(applyScaler(scaler, columns.state), stateSize),
    mask: mask && pick(mask, actions.length),
    targetProbs: targetProbs && pick(targetProbs, actions.length),
    q: q && pick(q, actions.length),
  };
  return { log, scaler, logged };
}

/** The `given` actions, or else the log's. Any columns by action must have one for each. */
function actionsOf(columns: DecisionColumns, given?: readonly string[]): readonly string[] {
  const tables = { target_: columns.targetProbs, q_: columns.q, mask_: columns.mask };
  const widths = Object.entries(tables).flatMap(([name, table]) =>
    table ? [{ name, width: table.length / columns.length }] : [],
  );
  const actions =
    given ?? actionVocabulary(columns, usedValues(columns.action).values, widths[0]?.width);
  const wrong = widths.find(({ width }) => width !== actions.length);
  if (!wrong) return actions;
  const problem = `found ${wrong.name} columns for ${wrong.width} actions, not ${actions.length}`;
  throw new LogError({ file: columns.file }, problem, "Give one column for each action");
}

function checkAvailable(columns: DecisionColumns, action: Int32Array, width: number): void {
  const { mask } = columns;
  const row = mask ? action.findIndex((taken, row) => mask[row * width + taken] === 0) : -1;
  if (row < 0) return;
  const remedy = "Give 1 for each action that was available, and 0 for the others";
  throw rowError(columns, row, `mask_${action[row]}`, "the action taken is masked", remedy);
}

function checkRows(columns: DecisionColumns): void {
  if (columns.length === 0) {
    throw new LogError(
      { file: columns.file },
      "the log is empty",
      "Give one row for each decision",
    );
  }
  const missing = (row: number, column: string): LogError =>
    rowError(columns, row, column, "the value is missing or not finite", "Fill it in");
  const { learner, action, reward, step, episode, propensity, state, stateSize } = columns;
  for (let row = 0; row < columns.length; row++) {
    if (learner.codes[row] < 0) throw missing(row, "student_id");
    if (action.codes[row] < 0) throw missing(row, "action");
    if (!Number.isFinite(reward[row])) throw missing(row, "reward");
    if (step && !Number.isFinite(step[row])) throw missing(row, "step");
    if (step && episode && episode.codes[row] < 0) throw missing(row, "episode");
    if (propensity) checkPropensity(columns, row, propensity[row]);
  }
  for (let index = 0; index < state.length; index++) {
    if (Number.isFinite(state[index])) continue;
    throw missing(Math.floor(index / stateSize), `state_${index % stateSize}`);
  }
}

/** Quartiles are precise enough from this many rows, and sorting more is slow. */
const scalingRowLimit = 200_000;

/** The training learners' rows; in a large log, those of a hashed sample of them. */
function scalingRows({ learner, length }: DecisionColumns, split?: SplitOptions): Int32Array {
  const part = splitLearners(learner.values, split);
  const training = new Int32Array(length)
    .map((_, row) => row)
    .filter((row) => part[learner.codes[row]] === parts.train);
  // A handful of learners may all fall outside the training part.
  if (training.length === 0) return new Int32Array(length).map((_, row) => row);
  const share = Math.max(scalingRowLimit / training.length, 5000 / learner.values.length);
  if (share >= 1) return training;
  const sampled = learner.values.map((id) => hashText(id) < share * 2 ** 32);
  const rows = training.filter((row) => sampled[learner.codes[row]]);
  return rows.length > 0 ? rows : training;
}

type Episodes = Pick<DecisionLog, "learners" | "episodeLearner" | "episodeOffsets" | "terminal">;

function groupEpisodes(columns: DecisionColumns): Episodes & { rows: Int32Array } {
  const { learner, step, terminal: ended, length } = columns;
  const episode = step && columns.episode?.codes;
  const keys = step && (episode ? [episode, step] : [step]);
  const { rows, codes } = groupRows(learner.codes, learner.values.length, keys);
  const offsets = new Int32Array(length + 1);
  const owners = new Int32Array(length);
  let episodes = 0;
  for (let index = 0, owner = -1; index < length; index++) {
    const [previous, row] = [rows[Math.max(index - 1, 0)], rows[index]];
    const sameLearner = index > 0 && learner.codes[row] === learner.codes[previous];
    if (!sameLearner) owner++;
    if (!sameLearner || !step || episode?.[row] !== episode?.[previous]) owners[episodes++] = owner;
    else if (step[row] === step[previous]) {
      const other = columns.sourceRow?.[previous] ?? previous + 1;
      const problem = `step ${step[row]} of this learner's episode is also in row ${other}`;
      const remedy = "Remove the duplicate, or tell the episodes apart in an episode column";
      throw rowError(columns, row, "step", problem, remedy);
    } else if (ended?.[previous]) {
      const problem = `step ${step[previous]} is terminal, but step ${step[row]} follows it`;
      const remedy = "Mark only last steps as terminal, or start a new episode after this one";
      throw rowError(columns, previous, "terminal", problem, remedy);
    }
    offsets[episodes] = index + 1;
  }
  return {
    rows,
    learners: Array.from(codes, (code) => learner.values[code]),
    episodeLearner: owners.slice(0, episodes),
    episodeOffsets: offsets.slice(0, episodes + 1),
    terminal: new Uint8Array(episodes).map(
      (_, index) => ended?.[rows[offsets[index + 1] - 1]] ?? 1,
    ),
  };
}
