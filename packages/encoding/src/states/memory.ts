import {
  type Aptitude,
  absorb,
  type Evidence,
  type Forecast,
  type SkillBelief,
} from "./ability.ts";
import { kinds, levelCount } from "./actions.ts";
import type { EventEncoding } from "./encoding.ts";
import type { Item } from "./inventory.ts";
import type { Observation } from "./observation.ts";
import type { Shelf } from "./shelf.ts";

export interface SkillRecord extends SkillBelief {
  skill: Item["topic"];
  /** The learner's count of events when they last met the skill. */
  position: number;
  /** The levels at which the shelf in `stock` offers it. */
  levels: number;
}

/** All that is kept of one learner's past. Each event updates it in constant time. */
export class LearnerMemory {
  readonly aptitude: Aptitude;
  /** By the skill's index. */
  readonly skills = new Map<number, SkillRecord>();
  /** By the item's index. See {@link lastSeen}, {@link wasMissed} and {@link timesSeen}. */
  readonly items = new Map<number, number>();
  /** For the shelf last used, how many of its skills at each level the learner has met. */
  readonly stock: { shelf?: Shelf; met: number[] } = {
    shelf: undefined,
    met: new Array<number>(levelCount).fill(0),
  };
  /** Sums over `skills`, so that their means need no loop. */
  readonly totals = { offset: 0, loading: 0, clock: 0 };
  /** The skills of the last item. */
  current: SkillRecord[] = [];
  lastItem: Item | undefined = undefined;
  lastKind = -1;
  lastTime = Number.NaN;
  lastOutcome = 0.5;
  lastLatency = 0;
  lastExposure = 0;
  course: string | undefined = undefined;
  /** Hours spent away between sessions, in all. */
  clock = 0;
  events = 0;
  sessions = 0;
  /** The value of `events` when this session began. */
  sessionStart = 0;
  hoursAway = 0;
  priorMastery = 0;
  /** Right answers in a row in this session; negative for wrong ones. */
  streak = 0;
  recentAccuracy = 0.5;
  recentSurprise = 0;
  recentEase = 0.5;
  recentTaught = 0;
  recentScaffolds = 0;
  recentHints = 0;
  recentLatency = 0;

  constructor(encoding: EventEncoding) {
    this.aptitude = { mean: 0, variance: encoding.ability.aptitudeVariance };
  }
}

// One small integer holds all three, as an object for each item would triple a memory's size.
export const lastSeen = (trace: number): number => trace >>> 4;
export const wasMissed = (trace: number): number => (trace >> 3) & 1;
const timesSeen = (trace: number): number => trace & 7;
const exposures = Float64Array.from({ length: 8 }, (_, times) => Math.log2(1 + times));

/** With no timestamps to go by, a session is this many events. */
const untimedSessionLength = 50;
/** The weight of the newest event in each running average. */
const recency = 0.25;

/** Whether an event at `time` in `course` would begin a session. */
export function startsSession(
  { sessionGapMinutes }: EventEncoding,
  memory: LearnerMemory,
  time: number,
  course: string | undefined,
): boolean {
  if (memory.sessions === 0 || changesCourse(memory, course)) return true;
  const gap = time - memory.lastTime;
  if (sessionGapMinutes !== null && !Number.isNaN(gap)) return gap > sessionGapMinutes * 60_000;
  return memory.events - memory.sessionStart >= untimedSessionLength;
}

function changesCourse(memory: LearnerMemory, course: string | undefined): boolean {
  return course !== undefined && memory.course !== undefined && course !== memory.course;
}

/**
 * Begins a session. This is the only use of a decision's own time, and only whole hours of it: a
 * timestamp may mark the end of an event, and its seconds would then tell how the event went.
 */
export function openSession(encoding: EventEncoding, memory: LearnerMemory, time: number): void {
  const hours = Math.floor((time - memory.lastTime) / 3_600_000);
  memory.hoursAway = encoding.sessionGapMinutes !== null && hours > 0 ? hours : 0;
  memory.clock += Math.max(memory.hoursAway, 0.5);
  memory.sessions++;
  memory.sessionStart = memory.events;
  memory.priorMastery = meanAbility(memory);
  memory.streak = 0;
}

/** The mean ability over the skills that the learner has met, as each was last estimated. */
export function meanAbility({ totals, aptitude, skills }: LearnerMemory): number {
  return skills.size === 0 ? 0 : (totals.offset + totals.loading * aptitude.mean) / skills.size;
}

function repeats(memory: LearnerMemory, item: Item): boolean {
  return item === memory.lastItem && item.id !== "" && memory.events > memory.sessionStart;
}

/** Whether the platform chose this event. A hint, and the answer after it, belong to their item. */
export function isDecision(memory: LearnerMemory, { item, type, named }: Observation): boolean {
  if (named) return true;
  if (type.kind === kinds.other) return false;
  return !(repeats(memory, item) && (type.kind === kinds.hint || memory.lastKind === kinds.hint));
}

/** What {@link remember} made of an event. */
export class Assessment implements Evidence, Forecast {
  difficulty = 0;
  exposure = 0;
  seenInSession = false;
  outcome = Number.NaN;
  kind = 0;
  clock = 0;
  expected = 0.5;
  slope = 0;
  taught = 0;
}

/** Adds an event to an open session, and describes it in `assessment`. */
export function remember(
  encoding: EventEncoding,
  memory: LearnerMemory,
  event: Observation,
  assessment: Assessment,
): void {
  const { item, type, time } = event;
  if (time > memory.lastTime || Number.isNaN(memory.lastTime)) memory.lastTime = time;
  memory.course = event.course ?? memory.course;
  if (type.kind === kinds.other) {
    Object.assign(assessment, new Assessment(), { kind: kinds.other });
    return;
  }

  const hints = type.kind === kinds.hint ? Math.max(1, event.hints) : event.hints;
  const scaffold = type.kind !== kinds.attempt && type.kind !== kinds.hint;
  const retry = repeats(memory, item);
  const aided = scaffold || hints > 0 || retry;
  const trace = item.id === "" ? 0 : (memory.items.get(item.index) ?? 0);
  const times = timesSeen(trace);
  assessment.difficulty = item.difficulty;
  assessment.exposure = exposures[times];
  assessment.seenInSession = times > 0 && lastSeen(trace) >= memory.sessionStart;
  assessment.outcome = retry || type.kind > kinds.hinted ? Number.NaN : event.outcome;
  assessment.kind = scaffold || !aided ? type.kind : hints > 0 ? kinds.hint : kinds.hinted;
  assessment.clock = memory.clock;

  const sameSkill = memory.current.some((record) => record.skill === item.topic);
  if (!sameSkill || memory.current.length > 1 || item.skills.length > 1) {
    memory.current = item.skills.map((skill) => recordOf(encoding, memory, skill));
  }
  addToTotals(memory, -1);
  absorb(encoding.ability, memory.aptitude, memory.current, assessment, assessment);
  addToTotals(memory, 1);
  for (const record of memory.current) record.position = memory.events;
  memory.items.set(
    item.index,
    (memory.events << 4) | (event.outcome < 0.5 ? 8 : 0) | Math.min(times + 1, 7),
  );

  const outcome = Number.isNaN(event.outcome) ? type.meanOutcome : event.outcome;
  if (type.kind <= kinds.hinted && !Number.isNaN(outcome)) {
    memory.lastOutcome = outcome;
    memory.recentAccuracy += recency * (outcome - memory.recentAccuracy);
    memory.recentEase += recency * (assessment.expected - memory.recentEase);
    if (event.outcome >= 0.5) memory.streak = Math.max(memory.streak, 0) + 1;
    if (event.outcome < 0.5) memory.streak = Math.min(memory.streak, 0) - 1;
  }
  if (!Number.isNaN(assessment.outcome)) {
    memory.recentSurprise += recency * (outcome - assessment.expected - memory.recentSurprise);
  }
  memory.lastLatency = Number.isNaN(event.relativeTime) ? 0 : Math.log(event.relativeTime);
  memory.recentLatency += recency * (memory.lastLatency - memory.recentLatency);
  memory.recentTaught += recency * (assessment.taught - memory.recentTaught);
  memory.recentHints += recency * (hints - memory.recentHints);
  memory.recentScaffolds += recency * (Number(scaffold) - memory.recentScaffolds);
  memory.lastExposure = times;
  memory.lastItem = item;
  memory.lastKind = type.kind;
  memory.events++;
}

function recordOf(
  encoding: EventEncoding,
  memory: LearnerMemory,
  skill: Item["topic"],
): SkillRecord {
  const known = memory.skills.get(skill.index);
  if (known) return known;
  const record: SkillRecord = {
    offset: 0,
    loading: 1,
    variance: encoding.ability.skillVariance,
    untested: 0,
    practice: 0,
    sessionPractice: 0,
    clock: memory.clock,
    skill,
    position: 0,
    levels: 0,
  };
  memory.skills.set(skill.index, record);
  memory.totals.loading += record.loading;
  memory.totals.clock += record.clock;
  addToStock(memory, record);
  return record;
}

function addToTotals({ totals, current }: LearnerMemory, sign: number): void {
  for (const record of current) {
    totals.offset += sign * record.offset;
    totals.loading += sign * record.loading;
    totals.clock += sign * record.clock;
  }
}

/** Counts a skill that the learner has met against the shelf in use. */
export function addToStock({ stock }: LearnerMemory, record: SkillRecord): void {
  record.levels = stock.shelf?.bays.get(record.skill)?.levels ?? 0;
  for (let level = 0; level < levelCount; level++) stock.met[level] += (record.levels >> level) & 1;
}
