import { type LearningEvent, LogError, skillSeparator } from "@lp/core";
import type { EventLog } from "../clean.ts";
import type { EventType, Inventory, Item } from "./inventory.ts";

/** An event in the terms of an inventory. A missing number is `NaN`. */
export interface Observation {
  item: Item;
  type: EventType;
  outcome: number;
  time: number;
  course: string | undefined;
  /** Winsorized time on task, over the median of the event's type. */
  relativeTime: number;
  hints: number;
  /** The log names the action that led to it, and the encoding uses such names. */
  named: boolean;
}

/** Reads one event exactly as {@link rowReader} would read it from a column. */
export function observationOf(inventory: Inventory, event: LearningEvent): Observation {
  const outcome = event.outcome ?? Number.NaN;
  if (outcome < 0 || outcome > 1) {
    const problem = `expected an outcome from 0 to 1, got ${outcome}`;
    throw new LogError({ column: "outcome" }, problem, "Divide scores by their maximum");
  }
  const item = inventory.item(event.item, event.skills?.join(skillSeparator));
  const type = inventory.eventType(event.eventType);
  const seconds = Math.fround(event.timeOnTask ?? Number.NaN);
  return {
    item,
    type,
    outcome: Math.fround(outcome),
    time: event.time ?? Number.NaN,
    course: event.course || undefined,
    relativeTime: relativeTime(inventory, item, type, seconds),
    hints: hintCount(Math.fround(event.hints ?? 0)),
    named: inventory.encoding.actionSource !== "derived" && Boolean(event.action),
  };
}

/** Reads rows of `log`. For speed, each call overwrites the object that the last one returned. */
export function rowReader(inventory: Inventory, log: EventLog): (row: number) => Observation {
  const { outcome, time, skills, eventType, course, timeOnTask, hints } = log;
  const action = inventory.encoding.actionSource === "derived" ? undefined : log.action;
  const types = ["", ...(eventType?.values ?? [])].map((name) => inventory.eventType(name));
  const items = new Array<Item | undefined>(log.item.values.length + 1).fill(undefined);
  const skillsOfItem = new Int32Array(items.length);
  const observation = observationOf(inventory, { learner: "", item: "" });
  return (row: number): Observation => {
    const slot = log.item.codes[row] + 1;
    const skillsCode = skills ? skills.codes[row] : -1;
    let item = items[slot];
    if (item === undefined || skillsOfItem[slot] !== skillsCode) {
      item = inventory.item(log.item.values[slot - 1] ?? "", skills?.values[skillsCode]);
      items[slot] = item;
      skillsOfItem[slot] = skillsCode;
    }
    const type = types[eventType ? eventType.codes[row] + 1 : 0];
    observation.item = item;
    observation.type = type;
    observation.outcome = outcome[row];
    if (time) observation.time = time[row];
    if (course) {
      observation.course = course.codes[row] < 0 ? undefined : course.values[course.codes[row]];
    }
    if (timeOnTask) observation.relativeTime = relativeTime(inventory, item, type, timeOnTask[row]);
    if (hints) observation.hints = hintCount(hints[row]);
    if (action) observation.named = action.codes[row] >= 0;
    return observation;
  };
}

function relativeTime(inventory: Inventory, item: Item, type: EventType, seconds: number): number {
  if (!(seconds > 0 && seconds < Infinity) || type.medianSeconds === 0) return Number.NaN;
  const cap = item.type === undefined ? undefined : inventory.timeCaps.get(item.type);
  return Math.min(seconds, cap ?? type.capSeconds) / type.medianSeconds;
}

function hintCount(hints: number): number {
  return hints > 0 ? Math.min(hints, 100) : 0;
}
