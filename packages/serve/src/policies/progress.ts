import { describeLearner, listAt, recordAnswer, type TrackedLearner } from "@lp/candidates";
import { hashText, type LearningEvent } from "@lp/core";
import { continues } from "../sessions.ts";
import type { Course } from "./course.ts";

/** What the server itself knows of a learner, with no trained model. */
export interface Progress extends TrackedLearner {
  events: number;
  /** The last event's time, item number and weakest skill; −1 at first. */
  time: number;
  item: number;
  skill: number;
  /** The last course that an event named. */
  course?: string;
  /** Events in the last session, and its right answers in a row or, below 0, its wrong ones. */
  step: number;
  streak: number;
  /** For each skill that was met, how often, and the value of `events` when it last was. */
  practice: Map<number, { count: number; last: number }>;
  /** A hash of the history, with which to break ties differently each time. */
  digest: number;
  /** Running averages. */
  recent: { accuracy?: number; hints?: number; logSeconds?: number };
}

const recency = 0.25;
/** The mastery of a skill that the learner has not met. */
const prior = 0.2;

export function newProgress({ curriculum }: Course): Progress {
  const counts = { events: 0, time: -1, item: -1, skill: -1, step: 0, streak: 0, digest: 0 };
  return { ...describeLearner(curriculum, { prior }), ...counts, practice: new Map(), recent: {} };
}

/** Adds the learner's next event. */
export function advance(course: Course, progress: Progress, event: LearningEvent): void {
  const { outcome, hints, timeOnTask, time = progress.time } = event;
  if (!continues(progress, { time, course: event.course })) progress.step = progress.streak = 0;
  progress.time = time;
  progress.course = event.course ?? progress.course;
  progress.events++;
  progress.step++;
  progress.digest = hashText(`${event.item}/${outcome}`, progress.digest);
  if (outcome !== undefined) {
    const { streak } = progress;
    progress.streak = outcome >= 0.5 ? Math.max(0, streak) + 1 : Math.min(0, streak) - 1;
  }
  const { recent, practice } = progress;
  recent.accuracy = blend(recent.accuracy, outcome);
  recent.hints = blend(recent.hints, hints);
  recent.logSeconds = blend(recent.logSeconds, timeOnTask && Math.log1p(timeOnTask));

  const item = course.curriculum.itemNumbers.get(event.item);
  if (item === undefined) return; // It has since left the catalog.
  const skills = listAt(course.curriculum.itemSkills, item);
  progress.item = item;
  progress.skill = weakestSkill(skills, progress);
  for (const skill of skills) {
    practice.set(skill, { count: (practice.get(skill)?.count ?? 0) + 1, last: progress.events });
  }
  recordAnswer(course.curriculum, progress, item, evidenceOf(course, progress.skill, event));
}

export function weakestSkill(skills: ReturnType<typeof listAt>, { mastery }: Progress): number {
  return skills.reduce((weakest, skill) => (mastery[skill] < mastery[weakest] ? skill : weakest));
}

/** What an event shows of mastery. A right answer with help shows nothing. */
function evidenceOf(course: Course, skill: number, event: LearningEvent): number | undefined {
  const { outcome, completed, hints = 0, eventType = "attempt" } = event;
  // Were lessons not to count here, a skill with nothing else would lock its dependents for ever.
  if (!course.assessed[skill]) return outcome ?? completed;
  const aided = hints > 0 || eventType !== "attempt";
  return aided && outcome !== undefined && outcome >= 0.5 ? undefined : outcome;
}

function blend(average: number | undefined, value: number | undefined): number | undefined {
  if (average === undefined || value === undefined) return average ?? value;
  return average + recency * (value - average);
}
