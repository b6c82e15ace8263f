import { type DecisionLog, LogError, type StepOutcome } from "@lp/core";
import { indexActions } from "../action-names.ts";
import type { EventLog } from "../clean.ts";
import { checkPropensity } from "../columns.ts";
import { rowScaler } from "../scaler.ts";
import type { EventEncoding } from "./encoding.ts";
import { stateFeatures, writeFeatures } from "./features.ts";
import { Inventory } from "./inventory.ts";
import { deriveAction, writeMask } from "./masks.ts";
import { historyWalker, lastTimeOf, ObservedStep } from "./walk.ts";

/** The options of {@link encodeSessions}. */
export interface EncodeOptions {
  /** Scores each decision. Without it, every reward is 0. */
  reward?: (step: StepOutcome) => number;
  /** From {@link fitEncoding}, where the log is the one that it was fitted on. */
  optimism?: Optimism;
  /** Learners' numbers, in the order that their episodes are to take. By default, ascending. */
  order?: Iterable<number>;
  onNotice?: (message: string) => void;
}

/**
 * An item with few answers is rated easy partly because its own answers were right, so for the
 * learners who gave them, easy items would seem to earn gain. This is that excess, to take off.
 */
export interface Optimism {
  /** 1 for each learner whose answers set the difficulties. */
  learners: Uint8Array;
  /** Their mean outcome above the prediction, for each level of difficulty. */
  byLevel: number[];
}

/** What {@link encodeSessions} found. */
export interface SessionSummary {
  sessions: number;
  /** Sessions that the log ends in the middle of. */
  cutOff: number;
  decisions: number;
  /** How often each action was taken. */
  actionCounts: number[];
  /** Decisions whose action no known item fitted. It was available all the same, so it is unmasked. */
  unlisted: number;
}

/** Turns a cleaned log into one episode for each session, with scaled states, masks and rewards. */
export function encodeSessions(
  events: EventLog,
  encoding: EventEncoding,
  { reward: score, optimism, order, onNotice }: EncodeOptions = {},
): { log: DecisionLog; summary: SessionSummary } {
  const { actions } = encoding;
  const scale = rowScaler(encoding.scaler);
  const inventory = new Inventory(encoding);
  const given = givenActions(events, encoding, onNotice);
  const givenPropensity = given && events.propensity?.some((value) => !Number.isNaN(value));
  const [rows, size, width] = [events.length, stateFeatures.length, actions.length];
  const masked = encoding.actionSource !== "own" || encoding.logged.includes(false);
  const state = new Float32Array(rows * size);
  const mask = masked ? new Uint8Array(rows * width) : undefined;
  const action = new Int32Array(rows);
  const reward = new Float64Array(rows);
  const propensity = givenPropensity ? new Float64Array(rows) : undefined;
  const episodeOffsets = new Int32Array(rows + 1);
  const episodeLearner = new Int32Array(rows);
  const terminal = new Uint8Array(rows);
  const features = new Float64Array(size);
  const actionCounts = actions.map(() => 0);
  const summary = { sessions: 0, cutOff: 0, decisions: 0, actionCounts, unlisted: 0 };
  let learner = 0;
  let taken = false;
  // A step is scored once it is known whether another follows.
  let pending: StepOutcome | undefined;

  const walk = historyWalker(inventory, events, lastTimeOf(events), {
    decide(memory, event, row): void {
      const chosen = given ? given[row] : deriveAction(memory, event);
      if (chosen < 0) return;
      const step = summary.decisions++;
      if (pending && score) reward[step - 1] = score(pending);
      taken = true;
      action[step] = chosen;
      actionCounts[chosen]++;
      writeFeatures(inventory.encoding, memory, features);
      scale(features, 0, state, step * size);
      if (mask) {
        const shelf = inventory.shelf(event.course ?? memory.course);
        writeMask(inventory.encoding, memory, shelf, mask, step * width);
        if (mask[step * width + chosen] === 0) summary.unlisted++;
        mask[step * width + chosen] = 1;
      }
      if (propensity && events.propensity) {
        checkPropensity(events, row, events.propensity[row]);
        propensity[step] = events.propensity[row];
      }
    },
    observe(_, event, assessment): void {
      if (!taken) return;
      taken = false;
      pending = new ObservedStep(encoding, event, assessment);
      if (optimism?.learners[learner]) {
        const corrected = pending.expected + optimism.byLevel[event.item.level];
        pending.expected = Math.max(0, Math.min(1, corrected));
      }
    },
    close(ended, continued): void {
      if (!pending) return;
      pending.continued = continued;
      if (score) reward[summary.decisions - 1] = score(pending);
      pending = undefined;
      episodeLearner[summary.sessions] = learner;
      terminal[summary.sessions] = Number(ended);
      episodeOffsets[++summary.sessions] = summary.decisions;
      if (!ended) summary.cutOff++;
    },
  });
  for (learner of order ?? events.learner.values.keys()) {
    walk(events.learnerOffsets[learner], events.learnerOffsets[learner + 1]);
  }

  checkSummary(summary, events, onNotice);
  const { decisions, sessions } = summary;
  const log: DecisionLog = {
    actions,
    learners: events.learner.values,
    episodeLearner: episodeLearner.slice(0, sessions),
    episodeOffsets: episodeOffsets.slice(0, sessions + 1),
    terminal: terminal.slice(0, sessions),
    action: action.subarray(0, decisions),
    reward: reward.subarray(0, decisions),
    propensity: propensity?.subarray(0, decisions),
    stateSize: size,
    state: state.subarray(0, decisions * size),
    mask: mask?.subarray(0, decisions * width),
  };
  return { log, summary };
}

function checkSummary(
  { decisions, unlisted }: SessionSummary,
  { file }: EventLog,
  onNotice?: (message: string) => void,
): void {
  if (decisions === 0) {
    const remedy = "Check the event_type and action columns, or map the types with eventTypes";
    throw new LogError({ file }, "no event is a decision of the platform's", remedy);
  }
  if (unlisted > 0.01 * decisions) {
    onNotice?.(
      `In ${unlisted} of ${decisions} decisions no item known to the model fits the logged action. A catalog of all items would let the policy serve them.`,
    );
  }
}

/** The log's own action for each row, where the encoding is to use it. */
function givenActions(
  events: EventLog,
  { actions, actionSource }: EventEncoding,
  onNotice?: (message: string) => void,
): Int32Array | undefined {
  const { action } = events;
  const named = action?.codes.some((code) => code >= 0) ? action : undefined;
  // A model that derived its actions can still read a log that names the same twelve.
  if (
    named &&
    (actionSource !== "derived" || named.values.every((name) => actions.includes(name)))
  ) {
    const given = indexActions(events, named, actions);
    const blank = given.reduce((count, index) => count + Number(index < 0), 0);
    if (blank > 0) {
      onNotice?.(`${blank} events have no action. They shape later states, but are not decisions.`);
    }
    return given;
  }
  if (actionSource === "own") {
    const problem = "the model chooses among the platform's own actions, but this log names none";
    throw new LogError({ file: events.file, column: "action" }, problem, "Add the column");
  }
  if (events.propensity) {
    onNotice?.(
      "Actions are derived from the items, so the logged propensity, which is for another choice, is set aside and estimated instead.",
    );
  }
  return undefined;
}
