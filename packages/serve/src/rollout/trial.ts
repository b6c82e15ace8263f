import { prepareEvents, type ReuseOptions, sessionScorer } from "@lp/pipeline";
import type { Model } from "../policies/policy.ts";
import { sessionGap } from "../policies/progress.ts";
import type { ServedEvent } from "../store/events.ts";
import { readEvents } from "../store/log.ts";
import type { Store } from "../store/store.ts";
import { compareArms } from "./arms.ts";
import { type Judgement, onTrial, type Rollout } from "./state.ts";

/**
 * Judges a trial by each learner's first session in it: the only one whose start the trial cannot
 * have shaped, and one that never changes between looks. Learners count in the arm that they were
 * assigned to, whatever they were served, and with a return of 0 if they never answered.
 */
export async function judgeTrial(
  store: Store,
  model: Model,
  rollout: Rollout,
  { now, terms }: { now: number } & Pick<ReuseOptions, "terms">,
): Promise<Judgement> {
  const since = rollout.candidate?.since ?? 0;
  const starts = await store.records.firstServed(since);
  // A path policy's own reward comes from the model that it was trained against, so it cannot judge.
  const offline =
    model.kind === "offline" && model.encoding.kind === "events" ? model.encoding.model : undefined;
  const all = offline ? [] : await readEvents(store);
  if (!offline && all.length === 0) return compareArms([], []);
  const unlabelled = all.map((event) => ({ ...event, action: undefined, propensity: undefined }));
  const score = sessionScorer(offline ?? prepareEvents(unlabelled).model, { terms });
  const gamma = (model.kind === "offline" ? model.config.gamma : undefined) ?? 0.95;

  const [trial, control]: number[][] = [[], []];
  const count = (learner: string, value: number, lastSeen: number): void => {
    if (now - lastSeen > sessionGap) (onTrial(rollout, learner) ? trial : control).push(value);
  };
  for await (const history of store.records.histories()) {
    const { learner } = history[0];
    const start = starts.get(learner);
    if (start === undefined) continue;
    starts.delete(learner);
    const first = history.findIndex((event) => event.rollout >= since);
    const session = first < 0 ? [] : sessionFrom(history.slice(first), start);
    const rewards = session.length > 0 ? score(history.slice(0, first), session, true) : [];
    const value = rewards.reduceRight((later, reward) => reward + gamma * later, 0);
    count(learner, value, session.at(-1)?.time ?? start);
  }
  for (const [learner, start] of starts) count(learner, 0, start);
  return compareArms(trial, control);
}

/** The first of `events` that follow on from `start` with no pause. */
function sessionFrom(events: readonly ServedEvent[], start: number): ServedEvent[] {
  const end = events.findIndex(
    ({ time }, place) => time - (events[place - 1]?.time ?? start) > sessionGap,
  );
  return events.slice(0, end < 0 ? events.length : end);
}
