import type { JobOptions } from "@lp/core";
import { parts, type SplitOptions, splitLearners } from "@lp/encoding";
import {
  evaluateModel,
  judgePathModel,
  type OfflineModel,
  type PathModel,
  type ReuseOptions,
} from "@lp/pipeline";
import type { Decision } from "../messages.ts";
import type { Model } from "../policies/policy.ts";
import { servableEncoding } from "../policies/syllabus.ts";
import type { ServedEvent } from "../store/events.ts";
import type { Store } from "../store/store.ts";
import type { Judgement } from "./state.ts";

export interface GateOptions extends JobOptions, Pick<ReuseOptions, "terms"> {}

const mostUnanswered = 20_000;

/** The learners that a path policy is never trained or updated on. */
export function pathSplit({ config }: PathModel): SplitOptions {
  return { validation: 0, test: config.judgeShare };
}

export function isHeldOut(learner: string, split: SplitOptions | undefined): boolean {
  return splitLearners([learner], split)[0] === parts.test;
}

/**
 * Judges a model against the policy now serving, from that policy's own decisions for the model's
 * test learners. While the drift guardrail is in force, only decisions since the drift count.
 */
export async function judgeCandidate(
  store: Store,
  model: Model,
  serving: string,
  options: GateOptions,
): Promise<Judgement> {
  const drift = (await store.registry.readings(serving, 1))[0]?.gauges.drift;
  const since = (drift?.active && drift.since) || -Infinity;
  const events = await evidenceFor(store, model, serving, since);
  const none = `The store has no outcome by which to judge this model against ${serving}, the policy now serving. Let that serve for longer, or override with a trial.`;
  let judgement: Judgement = { verdict: "inconclusive", reasons: [none] };
  if (events.length > 0) {
    judgement =
      model.kind === "paths"
        ? await judgePaths(store, model, events, options)
        : await judgeOffline(store, model, events, { ...options, serving });
  }
  if (since > -Infinity)
    judgement.reasons.push("Learners have drifted, so only decisions since then count.");
  return judgement;
}

/** The test learners' events, or none if they hold no decision by `serving` from `since` on. */
async function evidenceFor(
  store: Store,
  model: Model,
  serving: string,
  since: number,
): Promise<ServedEvent[]> {
  const choosesMoves = model.kind === "offline" && servableEncoding(model).actionSource === "own";
  const split = model.kind === "paths" ? pathSplit(model) : model.config.split;
  const counts = (event: ServedEvent): boolean =>
    event.policy === serving &&
    event.time >= since &&
    (!choosesMoves || event.action !== undefined);
  const events: ServedEvent[] = [];
  for await (const history of store.records.histories()) {
    if (!isHeldOut(history[0].learner, split)) continue;
    // Moves can be marked one by one. Where every event is a decision, the others have to go.
    const start = choosesMoves ? 0 : history.findLastIndex((event) => !counts(event)) + 1;
    for (const event of history.slice(start)) {
      const asMove = choosesMoves && counts(event);
      events.push(asMove ? event : { ...event, action: undefined, propensity: undefined });
    }
  }
  return events.some(counts) ? events : [];
}

async function judgePaths(
  store: Store,
  model: PathModel,
  events: ServedEvent[],
  options: GateOptions,
): Promise<Judgement> {
  const { catalog, prerequisites } = (await store.registry.syllabus()) ?? {};
  const { verdict, reasons, assumptions, judgement } = await judgePathModel(model, events, {
    ...options,
    catalog,
    // As in serving, a model keeps its own where the service has none.
    prerequisites: prerequisites?.length ? prerequisites : undefined,
  });
  return { verdict, reasons: [...reasons, ...assumptions], improvement: judgement.improvement };
}

async function judgeOffline(
  store: Store,
  model: OfflineModel,
  events: ServedEvent[],
  { terms, serving }: GateOptions & { serving: string },
): Promise<Judgement> {
  const { verdict, reasons, improvement } = await evaluateModel(events, model, {
    reward: { terms },
  });
  const isDoubtful =
    verdict === "deploy" &&
    goMissingByAction((await store.records.unanswered(serving, mostUnanswered)).latest);
  if (!isDoubtful) return { verdict, reasons, improvement };
  const doubt =
    "Some moves are left with no outcome more often than others, which the evaluation cannot see, so this earns only a trial. Report items that were shown and left, with completed: 0.";
  return { verdict: "trial", reasons: [doubt, ...reasons], improvement };
}

/**
 * Whether unanswered decisions took some action more or less often than their own probabilities
 * say, by four standard errors. Dropping them would then make the others' propensities wrong.
 */
export function goMissingByAction(unanswered: readonly Decision[]): boolean {
  const sums = new Map<string, { excess: number; variance: number }>();
  for (const { action, actions = {} } of unanswered) {
    for (const [name, probability] of Object.entries(actions)) {
      const sum = sums.get(name) ?? { excess: 0, variance: 1 };
      sum.excess += Number(name === action) - probability;
      sum.variance += probability * (1 - probability);
      sums.set(name, sum);
    }
  }
  return [...sums.values()].some(({ excess, variance }) => excess ** 2 > 16 * variance);
}
