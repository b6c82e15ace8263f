import {
  checkNumber,
  type EventColumns,
  type LearningEvent,
  skillSeparator,
  type TextColumn,
  withDefaults,
} from "@lp/core";
import { SimulatedLearner } from "./learner.ts";
import type { Platform } from "./platform.ts";

/** Which learners, and for how long. A learner's events depend only on their number and the seed. */
export interface Cohort {
  /** @defaultValue 2,000 for the tutoring platform and 816 for the English course */
  learners?: number;
  /** The number of the first learner, so that a large log can be made in parts. @defaultValue 0 */
  firstLearner?: number;
  /** For each learner. @defaultValue 8 for the tutoring platform and 6 for the English course */
  sessions?: number;
  /** @defaultValue 1 */
  seed?: number;
}

/** Options of {@link simulateEvents}. */
export interface EventLogOptions extends Cohort {
  /** Whether the log has the `action` and `propensity` columns. @defaultValue true */
  propensities?: boolean;
}

export function settleCohort(platform: Platform, cohort: Cohort): Required<Cohort> {
  const settled = withDefaults({ ...platform.usual, firstLearner: 0, seed: 1 }, cohort);
  checkNumber("learners", settled.learners, { min: 1, integer: true });
  checkNumber("firstLearner", settled.firstLearner, { min: 0, integer: true });
  checkNumber("sessions", settled.sessions, { min: 1, max: 10_000, integer: true });
  return settled;
}

/** Each learner's events under the logging policy, one learner at a time. */
export function* simulateHistories(
  platform: Platform,
  cohort: Cohort = {},
): Generator<LearningEvent[]> {
  const { learners, firstLearner, sessions, seed } = settleCohort(platform, cohort);
  for (let number = firstLearner; number < firstLearner + learners; number++) {
    const learner = SimulatedLearner.create(platform, number, seed);
    const history: LearningEvent[] = [];
    for (let session = 0; session < sessions; session++) {
      history.push(...learner.loggedSession());
      learner.nextSession();
    }
    yield history;
  }
}

type Numbers = Int32Array | Float32Array | Float64Array;

/** The platform's log under its logging policy, sorted by learner and time. */
export function simulateEvents(platform: Platform, options: EventLogOptions = {}): EventColumns {
  const { learners, sessions } = settleCohort(platform, options);
  checkNumber("learners × sessions", learners * sessions, { max: 4e6 });
  const { curriculum } = platform;
  const parts: Record<string, Numbers[]> = {};
  const ids: string[] = [];
  const eventTypes: string[] = [];
  let block: LearningEvent[] = [];

  function flush(): void {
    for (const [name, column] of Object.entries(pack(platform, block, ids, eventTypes))) {
      parts[name] ??= [];
      parts[name].push(column);
    }
    block = [];
  }
  for (const history of simulateHistories(platform, options)) {
    if (block.length > 4096) flush();
    for (const event of history) block.push(event);
  }
  flush();

  const whole = <Name extends keyof Packed>(name: Name): Packed[Name] =>
    join(parts[name]) as Packed[Name];
  const item = whole("item");
  const byItem = (text: (index: number) => string): TextColumn => recode(item, text);
  return {
    length: item.length,
    learner: { codes: whole("learner"), values: ids },
    item: byItem((index) => platform.catalog[index].id),
    outcome: whole("outcome"),
    time: whole("time"),
    skills: byItem((index) => platform.catalog[index].skills.join(skillSeparator)),
    eventType: { codes: whole("eventType"), values: eventTypes },
    timeOnTask: whole("timeOnTask"),
    course: byItem((index) => curriculum.skills[curriculum.items[index].skills[0]].course),
    ...(curriculum.kind === "exercise"
      ? { hints: whole("hints") }
      : { clicks: whole("clicks"), completed: whole("completed"), rating: whole("rating") }),
    ...((options.propensities ?? true) && {
      action: recode(whole("action"), (index) => platform.actions[index]),
      propensity: whole("propensity"),
    }),
  };
}

type Packed = Record<"learner" | "item" | "eventType" | "action", Int32Array> &
  Record<"time" | "propensity", Float64Array> &
  Record<"outcome" | "timeOnTask" | "hints" | "clicks" | "completed" | "rating", Float32Array>;

/** Packs events into columns, and adds any new learners and event types to the two lists. */
function pack(
  platform: Platform,
  events: LearningEvent[],
  ids: string[],
  eventTypes: string[],
): Packed {
  const { length } = events;
  const packed: Packed = {
    learner: new Int32Array(length),
    item: new Int32Array(length),
    eventType: new Int32Array(length),
    action: new Int32Array(length),
    time: new Float64Array(length),
    propensity: new Float64Array(length),
    outcome: new Float32Array(length),
    timeOnTask: new Float32Array(length),
    hints: new Float32Array(length),
    clicks: new Float32Array(length),
    completed: new Float32Array(length),
    rating: new Float32Array(length),
  };
  events.forEach((event, row) => {
    const { learner, eventType = "", action = "" } = event;
    if (learner !== ids[ids.length - 1]) ids.push(learner);
    if (!eventTypes.includes(eventType)) eventTypes.push(eventType);
    packed.learner[row] = ids.length - 1;
    packed.item[row] = platform.curriculum.indexOf(event.item);
    packed.eventType[row] = eventTypes.indexOf(eventType);
    packed.action[row] = platform.actions.indexOf(action);
    packed.time[row] = event.time ?? Number.NaN;
    packed.propensity[row] = event.propensity ?? Number.NaN;
    packed.outcome[row] = event.outcome ?? Number.NaN;
    packed.timeOnTask[row] = event.timeOnTask ?? Number.NaN;
    packed.hints[row] = event.hints ?? Number.NaN;
    packed.clicks[row] = event.clicks ?? Number.NaN;
    packed.completed[row] = event.completed ?? Number.NaN;
    packed.rating[row] = event.rating ?? Number.NaN;
  });
  return packed;
}

function join(parts: Numbers[]): Numbers {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const joined = new (parts[0].constructor as new (length: number) => Numbers)(length);
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

/** Numbers the texts of `indexes` in order of first appearance, as reading a file would. */
function recode(indexes: Int32Array, text: (index: number) => string): TextColumn {
  const values: string[] = [];
  const known: number[] = [];
  const codes = indexes.map((index) => {
    if (known[index] === undefined) {
      const value = text(index);
      known[index] = values.includes(value) ? values.indexOf(value) : values.push(value) - 1;
    }
    return known[index];
  });
  return { codes, values };
}
