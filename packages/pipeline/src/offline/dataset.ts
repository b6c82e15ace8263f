import {
  type CatalogItem,
  type DecisionColumns,
  type DecisionLog,
  type EventColumns,
  type JobOptions,
  type LearningEvent,
  LogError,
  selectEpisodes,
} from "@lp/core";
import type { TrainingPoint } from "@lp/cql";
import { encodeDecisions, parts, type SplitOptions, splitLearners } from "@lp/encoding";
import type { LearningRewardOptions } from "@lp/rewards";
import { encodeEvents, prepareEvents } from "../events/index.ts";
import type { OfflineConfig } from "./config.ts";
import type { StateEncoding } from "./features.ts";

/** An event log or a decision log. */
export type LogSource = EventColumns | readonly LearningEvent[] | DecisionColumns;

/** The settings, and what a configuration file cannot hold. */
export interface OfflineOptions extends OfflineConfig, JobOptions {
  catalog?: readonly CatalogItem[];
  reward?: OfflineConfig["reward"] & Pick<LearningRewardOptions, "terms">;
  /** Told of each point on the training curves as it is measured. */
  onPoint?: (point: TrainingPoint) => void;
}

export type Parts = Record<keyof typeof parts, DecisionLog>;

/** A log made ready to learn from, divided by learner. */
export interface Dataset extends Parts {
  encoding: StateEncoding;
  file?: string;
}

export function isDecisions(source: LogSource): source is DecisionColumns {
  return "reward" in source;
}

export function fileOf(source: LogSource): string | undefined {
  return "file" in source ? source.file : undefined;
}

/** Fits the encoding on the training learners, encodes every episode and divides them. */
export function prepareDataset(source: LogSource, options: OfflineOptions): Dataset {
  options.onProgress?.({ stage: "Building states", done: 0, total: 1 });
  const file = fileOf(source);
  if (isDecisions(source)) {
    const { log, scaler } = encodeDecisions(source, options);
    const withoutTarget = { ...log, targetProbs: undefined, q: undefined };
    return {
      ...divide(withoutTarget, file, options),
      encoding: { kind: "decisions", scaler },
      file,
    };
  }
  const { log, model } = prepareEvents(source, { ...options, byPart: true });
  return { ...divide(log, file, options), encoding: { kind: "events", model }, file };
}

/** Encodes a log as a saved model's training log was. */
export function encodeAs(
  source: LogSource,
  encoding: StateEncoding,
  actions: readonly string[],
  { reward, onNotice }: OfflineOptions,
): DecisionLog {
  if (isDecisions(source) && encoding.kind === "decisions") {
    return encodeDecisions(source, { actions, scaler: encoding.scaler, onNotice }).log;
  }
  if (!isDecisions(source) && encoding.kind === "events") {
    return encodeEvents(source, encoding.model, { terms: reward?.terms, onNotice }).log;
  }
  const problem = `the policy was trained on a log of ${encoding.kind}, and this is not one`;
  throw new LogError({ file: fileOf(source) }, problem, "Give a log of the same kind");
}

/** The episodes of the learners in one part. */
export function partOf(log: DecisionLog, part: keyof Parts, split?: SplitOptions): DecisionLog {
  return episodesOf(log, splitLearners(log.learners, split), part);
}

/** Where the part's episodes lie together, as an event log's do, nothing is copied. */
function episodesOf(log: DecisionLog, assigned: Uint8Array, part: keyof Parts): DecisionLog {
  const belongs = (learner: number): boolean => assigned[learner] === parts[part];
  const first = log.episodeLearner.findIndex(belongs);
  const end = log.episodeLearner.findLastIndex(belongs) + 1;
  return first >= 0 && log.episodeLearner.subarray(first, end).every(belongs)
    ? viewEpisodes(log, first, end)
    : selectEpisodes(log, (episode) => belongs(log.episodeLearner[episode]));
}

function viewEpisodes(log: DecisionLog, first: number, end: number): DecisionLog {
  const [from, to] = [log.episodeOffsets[first], log.episodeOffsets[end]];
  const width = log.actions.length;
  return {
    ...log,
    episodeLearner: log.episodeLearner.subarray(first, end),
    episodeOffsets: log.episodeOffsets.subarray(first, end + 1).map((offset) => offset - from),
    terminal: log.terminal.subarray(first, end),
    action: log.action.subarray(from, to),
    reward: log.reward.subarray(from, to),
    propensity: log.propensity?.subarray(from, to),
    state: log.state.subarray(from * log.stateSize, to * log.stateSize),
    mask: log.mask?.subarray(from * width, to * width),
    targetProbs: log.targetProbs?.subarray(from * width, to * width),
    q: log.q?.subarray(from * width, to * width),
    sourceRow: log.sourceRow?.subarray(from, to),
  };
}

/** With fewer learners than this the evidence is never adequate, so parts may overlap. */
const handful = 50;

function divide(
  log: DecisionLog,
  file: string | undefined,
  { split, onNotice }: OfflineOptions,
): Parts {
  if (log.action.length === 0)
    throw new LogError({ file }, "the log holds no decision", "Give a log with more events");
  const assigned = splitLearners(log.learners, split);
  const take = (part: keyof Parts): DecisionLog => {
    const episodes = episodesOf(log, assigned, part);
    if (episodes.action.length > 0) return episodes;
    if (log.learners.length >= handful) {
      throw new LogError(
        { file },
        `no learner falls in the ${part} part`,
        "Give it a larger share under split",
      );
    }
    onNotice?.(
      `With so few learners, none falls in the ${part} part; all of them stand in for it.`,
    );
    return log;
  };
  return { train: take("train"), validation: take("validation"), test: take("test") };
}

export function countLearners({ episodeLearner }: DecisionLog): number {
  return episodeLearner.filter((learner, episode) => learner !== episodeLearner[episode - 1])
    .length;
}
