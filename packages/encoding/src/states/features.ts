import { type Scaler, unscale } from "../scaler.ts";
import { abilityOf, retention } from "./ability.ts";
import { kinds } from "./actions.ts";
import type { EventEncoding } from "./encoding.ts";
import { type LearnerMemory, meanAbility } from "./memory.ts";

/** One feature of the state. */
export interface StateFeature {
  name: string;
  /** A phrase to go before "is at least 2" or, for a flag, a statement. */
  label: string;
  /** A `flag` is 0 or 1. A `count` is stored as log(1 + count). */
  kind: "flag" | "count" | "number";
}

const table = [
  ["sessionStart", "flag", "the session is just starting"],
  ["sessionEvents", "count", "the number of events in this session"],
  ["recentLearning", "number", "the recent rate of learning"],
  ["hoursAway", "count", "the number of hours away before this session"],
  ["earlierSessions", "count", "the number of earlier sessions"],
  ["priorMastery", "number", "mastery at the start of the session"],
  ["priorEngagement", "count", "the usual number of events in the learner's sessions"],
  ["aptitude", "number", "general aptitude"],
  ["skillsMet", "count", "the number of skills met"],
  ["skillAbility", "number", "ability on the current skill"],
  ["skillUncertainty", "number", "uncertainty about the current skill"],
  ["untestedLearning", "number", "learning not yet tested on the current skill"],
  ["skillEvents", "count", "the number of events on the current skill"],
  ["skillSessionEvents", "count", "the number of this session's events on the current skill"],
  ["lastDifficulty", "number", "the last item's difficulty"],
  ["lastMargin", "number", "ability above the last item's difficulty"],
  ["skillMargin", "number", "ability above the current skill's usual difficulty"],
  ["reviewAbility", "number", "ability on earlier skills"],
  ["reviewHours", "count", "the number of hours since earlier skills were practised"],
  ["lastOutcome", "number", "the last answer's score"],
  ["wrongStreak", "count", "the number of wrong answers in a row"],
  ["rightStreak", "count", "the number of right answers in a row"],
  ["recentAccuracy", "number", "recent accuracy"],
  ["recentSurprise", "number", "recent accuracy above what was predicted"],
  ["recentEase", "number", "the predicted accuracy on recent items"],
  ["lastHinted", "flag", "the last item came with a hint"],
  ["lastShown", "flag", "the last item was a worked example or instruction"],
  ["lastExposure", "count", "the number of times that the last item had been seen before"],
  ["recentScaffolds", "number", "the recent share of scaffolds"],
  ["recentHints", "number", "the recent number of hints asked for on an item"],
  ["lastLatency", "number", "slowness on the last item"],
  ["recentLatency", "number", "recent slowness"],
] as const;

/** The 32 features of a state, in order. */
export const stateFeatures: readonly StateFeature[] = table.map(([name, kind, label]) => ({
  name,
  kind,
  label,
}));

/** Each feature's place in a state. `priorMastery` and `priorEngagement` hold through a session. */
export const featureIndex = Object.fromEntries(
  table.map(([name], index) => [name, index]),
) as Readonly<Record<(typeof table)[number][0], number>>;

/** A scaled feature of a state, back in the units that its label speaks of. */
export function featureValue(scaler: Scaler, feature: number, scaled: number): number {
  const value = unscale(scaler, feature, scaled);
  return stateFeatures[feature].kind === "count" ? Math.expm1(value) : value;
}

const logarithms = Float64Array.from({ length: 4096 }, (_, count) => Math.log1p(count));

function logCount(count: number): number {
  const whole = Math.round(count);
  return whole < logarithms.length ? logarithms[whole] : Math.log1p(whole);
}

/** Writes the unscaled state of a learner whose session is open, in the order of the table. */
export function writeFeatures(
  encoding: EventEncoding,
  memory: LearnerMemory,
  out: Float64Array,
): void {
  const { current, aptitude, lastItem, clock, lastKind } = memory;
  const share = 1 / Math.max(current.length, 1);
  let ability = 0;
  let storedAbility = 0;
  let variance = current.length === 0 ? encoding.ability.skillVariance : 0;
  let untested = 0;
  let practice = 0;
  let sessionPractice = 0;
  let clocks = 0;
  for (const record of current) {
    ability += share * abilityOf(aptitude, record, retention(encoding.ability, record, clock));
    storedAbility += abilityOf(aptitude, record);
    variance += share * (record.variance + record.loading * record.loading * aptitude.variance);
    if (record.clock === clock) {
      untested += record.untested;
      sessionPractice += share * record.sessionPractice;
    }
    practice += share * record.practice;
    clocks += record.clock;
  }
  const met = memory.skills.size;
  const earlier = met - current.length;
  const events = memory.events - memory.sessionStart;
  const difficulty = lastItem?.difficulty ?? encoding.difficulty.mean;
  const usualLength = 1 / Math.max(1 - encoding.continuation, 0.02);

  out[0] = events === 0 ? 1 : 0;
  out[1] = logCount(events);
  out[2] = memory.recentTaught;
  out[3] = logCount(memory.hoursAway);
  out[4] = logCount(memory.sessions - 1);
  out[5] = memory.priorMastery;
  // One session of the usual length is counted in, so that a newcomer is taken to be typical.
  out[6] = logCount((memory.sessionStart + usualLength) / memory.sessions);
  out[7] = aptitude.mean;
  out[8] = logCount(met);
  out[9] = ability;
  out[10] = Math.sqrt(variance);
  out[11] = untested;
  out[12] = logCount(practice);
  out[13] = logCount(sessionPractice);
  out[14] = difficulty;
  out[15] = ability - difficulty;
  out[16] = ability - encoding.difficulty.mean - (lastItem?.topic.difficulty ?? 0);
  out[17] = earlier > 0 ? (meanAbility(memory) * met - storedAbility) / earlier : aptitude.mean;
  out[18] = earlier > 0 ? logCount(clock - (memory.totals.clock - clocks) / earlier) : 0;
  out[19] = memory.lastOutcome;
  out[20] = logCount(Math.max(-memory.streak, 0));
  out[21] = logCount(Math.max(memory.streak, 0));
  out[22] = memory.recentAccuracy;
  out[23] = memory.recentSurprise;
  out[24] = memory.recentEase;
  out[25] = lastKind === kinds.hinted ? 1 : 0;
  out[26] = lastKind === kinds.example || lastKind === kinds.instruction ? 1 : 0;
  out[27] = logCount(memory.lastExposure);
  out[28] = memory.recentScaffolds;
  out[29] = memory.recentHints;
  out[30] = memory.lastLatency;
  out[31] = memory.recentLatency;
}
