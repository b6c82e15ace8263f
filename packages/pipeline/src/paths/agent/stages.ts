import {
  type CandidateRules,
  type Curriculum,
  type LearnerState,
  listAt,
  selectCandidates,
} from "@lp/candidates";
import type { Selection } from "./offer.ts";

/** Selects among the items on offer, and holds back skills that logged learners only met later. */
export class Stages {
  /** For each item, the events that a learner needs behind them. It is infinite if retired. */
  private readonly waits: Float64Array;
  private readonly longestWait: number;

  /** @param opensAfter For each skill, the events that a learner needs behind them. */
  constructor(
    private readonly curriculum: Curriculum,
    private readonly rules: CandidateRules,
    { opensAfter = [], offered }: { opensAfter?: readonly number[]; offered?: ReadonlySet<string> },
  ) {
    const longer = (wait: number, skill: number): number => Math.max(wait, opensAfter[skill] ?? 0);
    this.waits = Float64Array.from(curriculum.items, ({ id }, item) =>
      offered?.has(id) === false ? Infinity : listAt(curriculum.itemSkills, item).reduce(longer, 0),
    );
    this.longestWait = opensAfter.reduce((most, events) => Math.max(most, events), 0);
  }

  /** The candidates of the earliest stage with something new to teach. A goal overrides the order. */
  select(learner: LearnerState, events: number): Selection {
    const reached = learner.goal?.length ? Infinity : events;
    for (let stage = 0; stage < this.longestWait; stage = nextStage(stage)) {
      if (nextStage(stage) <= reached) continue;
      const selection = this.selectAt(learner, stage);
      const isFresh = selection.items.some((item) => !learner.exposures?.has(item));
      if (selection.status === "learning" && isFresh) return selection;
    }
    return this.selectAt(learner, this.longestWait);
  }

  private selectAt({ mastery, exposures, goal, allowed }: LearnerState, stage: number): Selection {
    const { waits } = this;
    const has = (item: number): boolean => waits[item] <= stage && (!allowed || allowed.has(item));
    const learner = { mastery, exposures, goal, allowed: { has } };
    const { status, items, scores } = selectCandidates(this.curriculum, learner, this.rules);
    return { status, items, scores, learner };
  }
}

/** Stages grow longer, so that there are few of them to try. */
function nextStage(stage: number): number {
  return Math.ceil(1.25 * stage + 1);
}
