import type { LearningEvent, Random } from "@lp/core";
import { type EventLog, historyOf, parts, selectEvents, splitLearners } from "@lp/encoding";

/** A point in a logged learner's history. */
export interface Moment {
  learner: number;
  history: LearningEvent[];
  /** What they really did next. */
  following: LearningEvent[];
}

/** With fewer learners than this to spare, all are needed for training. */
const fewestToJudge = 10;
/** Only this much of a history is sampled, so that no one learner speaks for a whole log. */
const longestHistory = 1000;
/** Every moment's history has to be encoded, so their total length is limited. */
const historyBudget = 120_000;
const sampledEvents = 100_000;

/** Keeps `share` of the learners for the judge, if enough on both sides have answered anything. */
export function setAside(log: EventLog, share: number): { training: EventLog; judging?: EventLog } {
  const part = splitLearners(log.learner.values, { validation: 0, test: share });
  const isJudged = (learner: number): boolean => part[learner] === parts.test;
  const answered = { training: new Set<number>(), judging: new Set<number>() };
  log.learner.codes.forEach((learner, row) => {
    if (log.item.codes[row] < 0 || Number.isNaN(log.outcome[row])) return;
    const side = isJudged(learner) ? answered.judging : answered.training;
    if (side.size < fewestToJudge) side.add(learner);
  });
  if (Object.values(answered).some(({ size }) => size < fewestToJudge)) return { training: log };
  return {
    training: selectEvents(log, (learner) => !isJudged(learner)),
    judging: selectEvents(log, isJudged),
  };
}

/** About 100,000 events at most: the first thousand of evenly spaced learners. */
export function sampleLog(log: EventLog): EventLog {
  const offsets = log.learnerOffsets;
  let events = 0;
  for (let learner = 0; learner + 1 < offsets.length; learner++) {
    events += Math.min(longestHistory, offsets[learner + 1] - offsets[learner]);
  }
  const stride = Math.ceil(events / sampledEvents);
  if (stride === 1 && events === log.length) return log;
  return selectEvents(
    log,
    (learner, row) => learner % stride === 0 && row - offsets[learner] < longestHistory,
  );
}

/** Up to `count` moments, spread evenly over the learners and at random within each history. */
export function drawMoments(
  log: EventLog,
  { count, pathLength }: { count: number; pathLength: number },
  random: Random,
): Moment[] {
  const order = random.shuffle([...log.learner.values.keys()]).slice(0, count);
  const histories = new Map<number, LearningEvent[]>();
  const moments: Moment[] = [];
  for (let events = 0; moments.length < count && events < historyBudget; ) {
    const learner = order[moments.length % order.length];
    const all =
      histories.get(learner) ?? historyOf(log, learner).slice(0, longestHistory + pathLength);
    histories.set(learner, all);
    const cut = random.integer(Math.max(1, all.length - pathLength + 1));
    moments.push({
      learner,
      history: all.slice(0, cut),
      following: all.slice(cut, cut + pathLength),
    });
    events += cut;
  }
  return moments;
}
