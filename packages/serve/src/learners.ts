import { LRUCache } from "lru-cache";
import type { Course } from "./policies/course.ts";
import { advance, newProgress, type Progress } from "./policies/progress.ts";
import type { Member } from "./roster.ts";
import { inOrder, type ServedEvent } from "./store/events.ts";
import type { Records } from "./store/records.ts";

/** A learner's events, folded into what each policy remembers. */
export interface Learner {
  progress: Progress;
  /** One for each of the members that it was asked for. */
  memories: unknown[];
  members: string;
  /** The decision whose outcome arrived last. */
  lastArrival?: string;
  /** Decisions since this was built. */
  draws: number;
}

/**
 * The most recently served learners. The store is the truth: each use first asks it for anything
 * new, so that other instances, restarts and erasure need no messages.
 */
export class Learners {
  private readonly cache: LRUCache<string, Learner>;

  constructor(
    private readonly records: Records,
    private readonly course: Course,
    capacity: number,
  ) {
    this.cache = new LRUCache({ max: capacity });
  }

  /** Brings a learner up to date. Calls for one learner must not overlap. */
  async current(id: string, members: readonly Member[]): Promise<Learner> {
    const key = members.map(({ serial }) => serial).join();
    const cached = this.cache.get(id);
    if (cached?.members === key) {
      // The last event that we know is read again: if it has gone, the learner was erased.
      const fresh = await this.records.arrivals(id, cached.progress.events);
      const known = cached.lastArrival && fresh.shift()?.decisionId;
      const late = fresh.some(({ time }) => time < cached.progress.time);
      if (known === cached.lastArrival && !late) return this.fold(id, cached, members, fresh);
    }
    const learner = {
      progress: newProgress(this.course),
      memories: members.map(({ policy }) => policy.newMemory()),
      members: key,
      draws: 0,
    };
    return this.fold(id, learner, members, await this.records.arrivals(id));
  }

  forget(id: string): void {
    this.cache.delete(id);
  }

  private fold(
    id: string,
    learner: Learner,
    members: readonly Member[],
    events: ServedEvent[],
  ): Learner {
    learner.lastArrival = events.at(-1)?.decisionId ?? learner.lastArrival;
    try {
      for (const event of inOrder(events)) {
        advance(this.course, learner.progress, event);
        for (const [place, { policy }] of members.entries())
          policy.observe(learner.memories[place], event);
      }
    } catch (error) {
      this.forget(id);
      throw error;
    }
    this.cache.set(id, learner);
    return learner;
  }
}
