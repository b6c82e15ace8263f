import { type Curriculum, listAt } from "@lp/candidates";
import { type EventLog, historyOf } from "@lp/encoding";
import type { KnowledgeModel } from "@lp/state-encoder";
import type { PathMemory } from "./agent/learner.ts";
import type { Offer } from "./agent/offer.ts";

/** A skill opens once this share of the logged learners who met it had done so. */
const earlyShare = 0.25;
/** However the log runs, a new learner has at least this many items to start with. */
const firstItems = 8;
/** After this many events, every skill is open. */
const longestWait = 200;
const learnersRead = 2000;

/**
 * For each skill, how many events learners had behind them when they first met it. Without a graph,
 * this is all that is known of the course's order. It matters because a late item's difficulty was
 * measured only on learners who had come that far, and says nothing of how a newcomer would fare.
 */
export function courseOrder(
  log: EventLog,
  model: KnowledgeModel,
  offered: readonly string[],
): number[] {
  const firstMet = model.skills.map((): number[] => []);
  const stride = Math.ceil(log.learner.values.length / learnersRead);
  for (let learner = 0; learner < log.learner.values.length; learner += stride) {
    const met = new Set<number>();
    historyOf(log, learner).forEach((event, position) => {
      for (const skill of model.resourceOf(event).skills) {
        if (!met.has(skill)) firstMet[skill].push(position);
        met.add(skill);
      }
    });
  }
  const early = firstMet.map(
    (positions) => positions.sort((a, b) => a - b)[Math.floor(earlyShare * positions.length)] ?? 0,
  );
  const byItem = offered
    .map((id) =>
      Math.max(...model.resources[model.itemNumber(id)].skills.map((skill) => early[skill])),
    )
    .sort((a, b) => a - b);
  const start = byItem[Math.min(firstItems, byItem.length) - 1];
  return early.map((position) => Math.min(longestWait, Math.max(0, position - start)));
}

/** Holds back the skills that logged learners only met later in the course. */
export class Stages {
  /** By a number of events, the items that are open by then. */
  private readonly open = new Map<number, ReadonlySet<number>>();
  private readonly last: number;

  constructor(
    private readonly curriculum: Curriculum,
    private readonly opensAfter: readonly number[] = [],
  ) {
    this.last = opensAfter.reduce((most, events) => Math.max(most, events), 0);
  }

  /** The offer of the earliest stage that has something new to teach. A goal overrides the order. */
  offer(learner: PathMemory, offerTo: (learner: PathMemory) => Offer): Offer {
    const events = learner.goal?.length ? Infinity : learner.memory.observations.count;
    for (let stage = 0; stage < this.last; stage = nextStage(stage)) {
      if (nextStage(stage) <= events) continue;
      const open = this.openAt(stage);
      const allowed = learner.allowed
        ? new Set([...open].filter((item) => learner.allowed?.has(item)))
        : open;
      const offer = offerTo({ ...learner, allowed });
      const fresh = offer.items.some((item) => !learner.memory.knowledge.exposures.has(item));
      if (offer.status === "learning" && fresh) return offer;
    }
    return offerTo(learner);
  }

  private openAt(stage: number): ReadonlySet<number> {
    const { items, itemSkills } = this.curriculum;
    const isOpen = (item: number): boolean =>
      listAt(itemSkills, item).every((skill) => (this.opensAfter[skill] ?? 0) <= stage);
    const open = this.open.get(stage) ?? new Set([...items.keys()].filter(isOpen));
    this.open.set(stage, open);
    return open;
  }
}

/** Stages grow longer, so that there are few of them to remember. */
function nextStage(stage: number): number {
  return Math.ceil(1.25 * stage + 1);
}
