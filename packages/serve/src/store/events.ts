import { type LearningEvent, skillSeparator } from "@lp/core";
import type { Outcome } from "../messages.ts";
import type { Tables } from "./schema.ts";

/** A decision and its outcome, as the one event that serving and training both read. */
export interface ServedEvent extends LearningEvent {
  time: number;
  decisionId: string;
  policy: string;
  rollout: number;
  /** Its place among the learner's outcomes, in order of arrival. */
  sequence: number;
  itemPropensity: number;
}

/** A decision's columns, with its outcome's `sequence` and `body`. */
export type EventRow = Tables["lp_decisions"] & { sequence: number };

/** An event happens when its decision was made, however late the outcome comes. */
export function inOrder(events: ServedEvent[]): ServedEvent[] {
  return events.sort((a, b) => a.time - b.time || a.sequence - b.sequence);
}

/** An outcome in an event's terms, where `true` and `1` are the same. */
export function measuresOf(outcome: Outcome): Partial<LearningEvent> {
  const { correct, score, completed, timeOnTask, hints, clicks, rating } = outcome;
  return {
    outcome: correct === undefined ? score : Number(correct),
    completed: completed === undefined ? undefined : Number(completed),
    timeOnTask,
    hints,
    clicks,
    rating,
  };
}

export function eventOf(row: EventRow): ServedEvent {
  return {
    learner: row.learner,
    item: row.item,
    time: row.time,
    skills: row.skills === "" ? [] : row.skills.split(skillSeparator),
    eventType: row.event_type,
    course: row.course ?? undefined,
    action: row.action ?? undefined,
    propensity: row.propensity ?? undefined,
    decisionId: row.id,
    policy: row.policy,
    rollout: row.rollout,
    sequence: row.sequence,
    itemPropensity: row.item_propensity,
    ...measuresOf(JSON.parse(row.body)),
  };
}
