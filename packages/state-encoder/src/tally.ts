import { copyEntries } from "./copy.ts";
import type { Resource } from "./resources.ts";

/** Answers on one item, on one skill or overall. A surprise is an outcome less its prediction. */
interface Count {
  right: number;
  wrong: number;
  /** A moving average of surprises, and the latest outcome from −1 to 1. */
  trend: number;
  latest: number;
  /** The time and number of the latest event. */
  time: number;
  event: number;
}

/** A learner's counts, which reach further back than any window. Plain data. */
export interface Tally {
  all: Count;
  skills: Map<number, Count>;
  items: Map<string, Count>;
  session: Count;
  /** Moving averages of surprises, one for each of `trendRates`. */
  trends: number[];
  /** Moving averages of the time between events, and of time on task beyond the item's usual. */
  tempo: number;
  pace: number;
}

/** How one event went. `outcome` is `NaN` where nothing was assessed. */
type Answer = Record<"outcome" | "surprise" | "time" | "pace", number>;

/** How far each event moves a moving average: the learner's three trends, a count's, tempo and pace. */
const trendRates = [0.6, 0.1, 0.025];
const countTrendRate = 0.25;
const tempoRate = 0.3;
const minute = 60_000;
const sessionGap = 30 * minute;
/**
 * Many platforms stamp an event when it is answered. Shorter gaps than this would then tell how long
 * the answer took, which nobody knows when its item is chosen, so predictions treat them all alike.
 */
const shortestGap = 10 * minute;

const newCount = (): Count => ({
  right: 0,
  wrong: 0,
  trend: 0,
  latest: 0,
  time: Number.NaN,
  event: 0,
});
const never = newCount();

export function newTally(): Tally {
  const trends = trendRates.map(() => 0);
  return {
    all: newCount(),
    skills: new Map(),
    items: new Map(),
    session: newCount(),
    trends,
    tempo: 0,
    pace: 0,
  };
}

export function copyTally(tally: Tally): Tally {
  const { all, session, skills, items, trends } = tally;
  return {
    ...tally,
    all: { ...all },
    session: { ...session },
    skills: copyEntries(skills),
    items: copyEntries(items),
    trends: [...trends],
  };
}

const logCount = (count: number): number => (count > 0 ? Math.log1p(count) / 2 : 0);
const logGap = (gap: number): number => (gap > shortestGap ? Math.log(gap / shortestGap) / 4 : 0);

/** The time since the learner's last event, on a log scale from −1 at 0 s to 1 at about 7 minutes. */
export function gapFeature({ all }: Tally, time: number): number {
  return time >= all.time ? Math.min(3, Math.log1p((time - all.time) / 1000) / 3 - 1) : 0;
}

/**
 * What the counts say about `resource` before it is answered at `time`. The factors and offsets bring
 * each feature to about unit size; saved models depend on them.
 */
export function tallyFeatures(tally: Tally, resource: Resource, time: number): number[] {
  const { all, trends } = tally;
  const item = tally.items.get(resource.id) ?? never;
  const session = time - all.time > sessionGap ? never : tally.session;
  const share = 1 / resource.skills.length;
  let [right, wrong, trend, latest, gap, since, unseen, continued] = [0, 0, 0, 0, 0, 0, 0, 0];
  for (const number of resource.skills) {
    const skill = tally.skills.get(number);
    if (!skill) {
      unseen += share;
      continue;
    }
    right += share * logCount(skill.right);
    wrong += share * logCount(skill.wrong);
    trend += share * skill.trend;
    latest += share * skill.latest;
    gap += share * logGap(time - skill.time);
    since += share * logCount(all.event - skill.event);
    if (skill.event === all.event) continued += share;
  }
  // biome-ignore format: one line for each source
  return [
    logCount(all.right) - 1.5, logCount(all.wrong) - 1, logGap(time - all.time), all.latest,
    2 * trends[0], 6 * trends[1], 12 * trends[2], tally.tempo, 10 * tally.pace,
    logCount(session.right), logCount(session.wrong), 3 * session.trend,
    right, wrong, 4 * trend, latest, gap, since, unseen, continued, 2 * continued * trends[0],
    2 * logCount(item.right), 2 * logCount(item.wrong), 4 * item.trend, item.latest,
    logGap(time - item.time), item === never ? 0 : 1 / (1 + logCount(all.event - item.event)),
  ];
}

/** Counts an event. */
export function addToTally(tally: Tally, resource: Resource, answer: Answer): void {
  const { surprise, time, pace } = answer;
  const event = tally.all.event + 1;
  if (time - tally.all.time > sessionGap) tally.session = newCount();
  else tally.tempo += tempoRate * (gapFeature(tally, time) - tally.tempo);
  tally.pace += tempoRate * (pace - tally.pace);
  for (let at = 0; at < trendRates.length; at++) {
    tally.trends[at] += trendRates[at] * (surprise - tally.trends[at]);
  }
  addToCount(tally.all, event, answer);
  addToCount(tally.session, event, answer);
  addToCount(countFor(tally.items, resource.id), event, answer);
  for (const skill of resource.skills) addToCount(countFor(tally.skills, skill), event, answer);
}

function addToCount(count: Count, event: number, { outcome, surprise, time }: Answer): void {
  count.event = event;
  if (time > count.time || Number.isNaN(count.time)) count.time = time;
  if (Number.isNaN(outcome)) return;
  count.right += outcome;
  count.wrong += 1 - outcome;
  count.trend += countTrendRate * (surprise - count.trend);
  count.latest = 2 * outcome - 1;
}

function countFor<Key>(counts: Map<Key, Count>, key: Key): Count {
  let count = counts.get(key);
  if (!count) {
    count = newCount();
    counts.set(key, count);
  }
  return count;
}
