/** A longer pause ends a session, as it does in training by default. */
export const sessionGap = 25 * 60_000;

/** When and where something happens. A course holds until another is named. */
export interface Moment {
  time: number;
  course?: string;
}

/** Whether `next` belongs to the session of `last`: it comes soon enough, and in no other course. */
export function continues(last: Moment, next: Moment, gap = sessionGap): boolean {
  const changesCourse = last.course && next.course && last.course !== next.course;
  return !changesCourse && next.time - last.time <= gap;
}

/** For each session in one learner's `events`, oldest first, the place after its last event. */
export function sessionEnds(events: readonly Moment[], gap = sessionGap): number[] {
  const ends: number[] = [];
  let course: string | undefined;
  for (const [place, event] of events.entries()) {
    course = event.course ?? course;
    const next = events[place + 1];
    if (!next || !continues({ time: event.time, course }, next, gap)) ends.push(place + 1);
  }
  return ends;
}
