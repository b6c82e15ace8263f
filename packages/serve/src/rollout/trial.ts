import { type EventModel, heldToLearning, prepareEvents, sessionScorer } from "@lp/pipeline";
import type { Model } from "../policies/policy.ts";
import { sessionEnds, sessionGap } from "../sessions.ts";
import type { ServedEvent } from "../store/events.ts";
import { readEvents } from "../store/log.ts";
import type { Store } from "../store/store.ts";
import { compareArms } from "./arms.ts";
import type { GateOptions } from "./gate.ts";
import { type Judgement, onTrial, type Rollout } from "./state.ts";

interface Arm {
  returns: number[];
  /** The discounted number of unaided answers, and the like sum of their items' difficulties. */
  answers: number;
  difficulty: number;
}

/** A path policy's own discount is for its own reward, so its trial takes training's usual one. */
const pathDiscount = 0.95;
/** The change in the chance of success for each logit of difficulty, at about 70% success. */
const slope = 0.2;
/** Fitted difficulties are pulled toward their mean, so this much of ease may pass for learning. */
const uncorrected = 0.25;

/**
 * Judges a trial by each learner's first session in it: the only one whose start the trial cannot
 * have shaped, and one that never changes between looks. Learners count in the arm that they were
 * assigned to, whatever they were served, and with a return of 0 if they never answered.
 */
export async function judgeTrial(
  store: Store,
  model: Model,
  rollout: Rollout,
  { now, terms }: GateOptions & { now: number },
): Promise<Judgement> {
  const since = rollout.candidate?.since ?? 0;
  const starts = await store.records.firstServed(since);
  const scoring = await scoringModel(store, model);
  const score = sessionScorer(scoring, { terms });
  const minutes = scoring.encoder.sessionGapMinutes;
  const gap = minutes === null ? sessionGap : minutes * 60_000;
  const difficulties = new Map(scoring.encoder.items.map(({ id, difficulty }) => [id, difficulty]));
  const gamma = model.kind === "offline" ? model.config.gamma : pathDiscount;
  const [trial, control] = [0, 1].map((): Arm => ({ returns: [], answers: 0, difficulty: 0 }));

  function count(
    learner: string,
    start: number,
    before: ServedEvent[],
    session: ServedEvent[],
  ): void {
    if (now - (session.at(-1)?.time ?? start) <= gap) return;
    const arm = onTrial(rollout, learner) ? trial : control;
    arm.returns.push(
      score(before, session, true).reduceRight((later, reward) => reward + gamma * later, 0),
    );
    for (const [step, { item, outcome, eventType, hints }] of session.entries()) {
      if (outcome === undefined || eventType !== "attempt" || hints) continue;
      arm.answers += gamma ** step;
      arm.difficulty += gamma ** step * (difficulties.get(item) ?? scoring.encoder.difficulty.mean);
    }
  }
  for await (const history of store.records.histories()) {
    const { learner } = history[0];
    const start = starts.get(learner);
    const first = history.findIndex((event) => event.rollout >= since);
    if (start === undefined || first < 0) continue;
    starts.delete(learner);
    count(learner, start, history.slice(0, first), sessionFrom(history.slice(first), start, gap));
  }
  for (const [learner, start] of starts) count(learner, start, [], []);

  const flattery = easeOf(trial, control) * scoring.reward.weights.correctnessGain;
  return heldToLearning(compareArms(trial.returns, control.returns, flattery), scoring);
}

/** How much gain in correctness, over a session, the trial may owe to easier items alone. */
function easeOf(trial: Arm, control: Arm): number {
  const easierBy = control.difficulty / control.answers - trial.difficulty / trial.answers;
  const answers =
    (trial.answers + control.answers) / (trial.returns.length + control.returns.length);
  return uncorrected * slope * easierBy * answers || 0;
}

/** A path policy's own reward comes from the model that it was trained against, so it cannot judge. */
async function scoringModel(store: Store, model: Model): Promise<EventModel> {
  if (model.kind === "offline" && model.encoding.kind === "events") return model.encoding.model;
  const events = await readEvents(store);
  for (const event of events) event.action = event.propensity = undefined;
  const { catalog } = (await store.registry.syllabus()) ?? {};
  return prepareEvents(events, { catalog }).model;
}

/** The first of `events` that follow on from `start` with no pause. */
function sessionFrom(events: readonly ServedEvent[], start: number, gap: number): ServedEvent[] {
  const [end] = sessionEnds([{ time: start }, ...events], gap);
  return events.slice(0, end - 1);
}
