import { type EventLog, historyOf } from "@lp/encoding";
import type { KnowledgeModel } from "@lp/state-encoder";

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
