import { Screening } from "@lp/candidates";
import type { LearningEvent } from "@lp/core";
import { featureIndex, type LearnerMemory, LiveEncoder, type Situation } from "@lp/encoding";
import { type OfflineModel, OfflinePolicy } from "@lp/pipeline";
import { type Course, servingRules } from "./course.ts";
import { offerMoves } from "./moves.ts";
import type { Occasion, Proposal, ServingPolicy } from "./policy.ts";
import { explain } from "./reasons.ts";
import { servableEncoding } from "./syllabus.ts";

type Offer = Omit<Proposal, "probabilities">;

/**
 * Serves a CQL policy with the item rule that it was evaluated under: the server's, if it chooses
 * among the server's moves, and otherwise the one that was fitted to its training log.
 */
export function offlinePolicy(course: Course, model: OfflineModel): ServingPolicy<LearnerMemory> {
  const encoding = servableEncoding(model);
  const choosesMoves = encoding.actionSource === "own";
  // An item that has left the catalog still shapes states, but has no form in which to be served.
  const items = encoding.items.map((item) =>
    course.curriculum.itemNumbers.has(item.id) ? item : { ...item, kinds: [] },
  );
  const encoder = new LiveEncoder({ ...encoding, items }, choosesMoves ? [] : course.catalog);
  const policy = new OfflinePolicy(model);

  function fittedOffer(memory: LearnerMemory, occasion: Occasion): [Situation, Offer] {
    const { progress, numbered, time, allowed } = occasion;
    const screening = new Screening(course.curriculum, { ...progress, ...numbered }, servingRules);
    const isOpen = openness(course, screening);
    const situation = encoder.situation(memory, { time, course: occasion.course, allowed, isOpen });
    const offer: Offer = {
      actions: model.actions,
      rule: "own",
      complete: screening.complete,
      items: situation.items,
      reasons: (_, item) => explain(course, screening, progress, item),
    };
    return [situation, offer];
  }

  return {
    // Not so the pruning rate: in the states that a policy itself leads to, it can be twice the log's.
    ordinary: { evidence: model.safety.meanSupport },
    newMemory: () => encoder.recall(),
    observe(memory: LearnerMemory, event: LearningEvent): void {
      encoder.observe(memory, event);
    },
    async propose(memory, occasion): Promise<Proposal | undefined> {
      const [{ state, mask }, offer] = choosesMoves
        ? [
            encoder.situation(memory, { time: occasion.time, course: occasion.course }),
            offerMoves(course, occasion, model.actions),
          ]
        : fittedOffer(memory, occasion);
      if (!offer || !mask.includes(1)) return undefined;
      const { probabilities, behavior, pruned } = await policy.decide({ rows: 1, state, mask });
      if (probabilities.every((probability) => probability === 0)) return undefined;
      const features = { recentSurprise: state[featureIndex.recentSurprise] };
      return { ...offer, probabilities, behavior, pruned: pruned[0] === 1, features };
    },
    dispose: () => policy.dispose(),
  };
}

/** A fitted item rule knows no goal and no prerequisites, so where there are any, they narrow it. */
function openness(
  { curriculum, prerequisites }: Course,
  screening: Screening,
): ((id: string) => boolean) | undefined {
  const isAimed = Boolean(screening.learner.goal?.length) && !screening.complete;
  if (!isAimed && prerequisites.length === 0) return undefined;
  return (id) => {
    const item = curriculum.itemNumbers.get(id) as number;
    return (!isAimed || screening.neededSkill(item) >= 0) && screening.lock(item) < 0;
  };
}
