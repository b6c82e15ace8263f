import type { CatalogItem, JobOptions, Prerequisite } from "@lp/core";
import { parts, type SplitOptions, splitLearners } from "@lp/encoding";
import { evaluateModel, judgePathModel, type PathModel, type ReuseOptions } from "@lp/pipeline";
import type { Decision } from "../messages.ts";
import { servableEncoding } from "../policies/offline.ts";
import type { Model } from "../policies/policy.ts";
import type { ServedEvent } from "../store/events.ts";
import type { Store } from "../store/store.ts";
import type { Judgement } from "./state.ts";

export interface GateOptions extends JobOptions, Pick<ReuseOptions, "terms"> {
  catalog?: readonly CatalogItem[];
  prerequisites?: readonly Prerequisite[];
}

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
  const choosesMoves = model.kind === "offline" && servableEncoding(model).actionSource === "own";
  const split = model.kind === "paths" ? pathSplit(model) : model.config.split;
  const drift = (await store.registry.readings(serving, 1))[0]?.gauges.drift;
  const since = (drift?.active && drift.since) || -Infinity;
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
  const drifted =
    since > -Infinity ? ["Learners have drifted, so only decisions since then count."] : [];
  if (!events.some(counts)) {
    const reason = `The store has no outcome by which to judge this model against ${serving}, the policy now serving. Let that serve for longer, or override with a trial.`;
    return { verdict: "inconclusive", reasons: [reason, ...drifted] };
  }

  if (model.kind === "paths") {
    const { verdict, reasons, assumptions, judgement } = await judgePathModel(
      model,
      events,
      options,
    );
    return {
      verdict,
      reasons: [...reasons, ...assumptions, ...drifted],
      improvement: judgement?.improvement,
    };
  }
  const { verdict, reasons, improvement } = await evaluateModel(events, model, {
    reward: { terms: options.terms },
  });
  const judgement = { verdict, reasons: [...reasons, ...drifted], improvement };
  if (
    verdict !== "deploy" ||
    !goMissingByAction((await store.records.unanswered(serving, 20_000)).latest)
  ) {
    return judgement;
  }
  const doubt =
    "Some moves are left with no outcome more often than others, which the evaluation cannot see, so this earns only a trial. Report items that were shown and left, with completed: 0.";
  return { ...judgement, verdict: "trial", reasons: [doubt, ...judgement.reasons] };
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
