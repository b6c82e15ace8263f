import {
  type CandidateRules,
  type Curriculum,
  type LearnerState,
  selectCandidates,
} from "@lp/candidates";
import type { Selection } from "./offer.ts";
import type { AgentSettings } from "./settings.ts";

/** Selects among the items on offer, and holds back skills that logged learners only met later. */
export class Stages {
  /** The items on offer, unless all are. */
  private readonly offered?: ReadonlySet<number>;
  private readonly opensAfter: readonly number[];
  private readonly longestWait: number;

  constructor(
    private readonly curriculum: Curriculum,
    private readonly rules: CandidateRules,
    { opensAfter = [], offered }: Pick<AgentSettings, "opensAfter" | "offered">,
  ) {
    const current = new Set(offered?.flatMap((id) => curriculum.itemNumbers.get(id) ?? []));
    if (offered && current.size < curriculum.items.length) this.offered = current;
    this.opensAfter = opensAfter;
    this.longestWait = opensAfter.reduce((most, events) => Math.max(most, events), 0);
  }

  /** The candidates of the earliest stage with something new to teach. A goal overrides the order. */
  select(
    { mastery, exposures, goal, allowed: requested }: LearnerState,
    events: number,
  ): Selection {
    const { curriculum, rules, opensAfter } = this;
    const allowed = both(requested, this.offered);
    const selectFor = (withholds?: LearnerState["withholds"]): Selection => {
      const learner = { mastery, exposures, goal, allowed, withholds };
      const { status, items, scores } = selectCandidates(curriculum, learner, rules);
      return { status, items, scores, learner };
    };
    const reached = goal?.length ? Infinity : events;
    for (let stage = 0; stage < this.longestWait; stage = nextStage(stage)) {
      if (nextStage(stage) <= reached) continue;
      const selection = selectFor((skill) => (opensAfter[skill] ?? 0) > stage);
      const isFresh = selection.items.some((item) => !exposures?.has(item));
      if (selection.status === "learning" && isFresh) return selection;
    }
    return selectFor();
  }
}

type Allowed = LearnerState["allowed"];

function both(first: Allowed, second: Allowed): Allowed {
  if (!first || !second) return first ?? second;
  return { has: (item) => first.has(item) && second.has(item) };
}

/** Stages grow longer, so that there are few of them to try. */
function nextStage(stage: number): number {
  return Math.ceil(1.25 * stage + 1);
}
