import type { JobOptions } from "@lp/core";
import type { ServedEvent } from "./events.ts";
import type { Store } from "./store.ts";

/** How a store is read as a log. */
export interface LogOptions extends Pick<JobOptions, "onNotice"> {
  /** Keeps the action and propensity of every version, and not only of the one now serving. */
  allVersions?: boolean;
}

/**
 * The store as an event log, learner by learner. Every event shapes the states, but only the moves
 * of the policy now serving keep their `action` and `propensity`. So a policy that is trained on it
 * starts from that one, and is judged against it.
 *
 * A policy with an item rule of its own leaves no actions: training derives them, estimates their
 * propensities, and can give at most a `trial`.
 */
export async function* readLog(
  store: Store,
  options: LogOptions = {},
): AsyncGenerator<ServedEvent[]> {
  const { serving, earlier } = await store.registry.rollout();
  const { allVersions, onNotice } = options;
  const policy = await store.records.latestWithOutcomes([serving, ...earlier.toReversed()]);
  if (policy !== undefined && policy !== serving && !allVersions) {
    onNotice?.(
      `The policy now serving, ${serving}, has no outcomes yet, so ${policy} stands for it.`,
    );
  }
  let answered = 0;
  for await (const history of store.records.histories()) {
    for (const event of history) {
      if (event.policy === policy) answered++;
      else if (!allVersions) event.action = event.propensity = undefined;
    }
    yield history;
  }
  if (policy === undefined || !onNotice) return;
  const { count } = await store.records.unanswered(policy, 0);
  if (count > 0) {
    onNotice(
      `${count} of ${answered + count} decisions by ${policy} have no outcome, and count as never shown.`,
    );
  }
}

/** {@link readLog} as one list, for `trainOffline`, `trainPaths` or `evaluateModel`. */
export async function readEvents(store: Store, options: LogOptions = {}): Promise<ServedEvent[]> {
  const events: ServedEvent[] = [];
  for await (const history of readLog(store, options))
    for (const event of history) events.push(event);
  return events;
}
