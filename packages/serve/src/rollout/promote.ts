import { checkNumber, isLpError, OptionError } from "@lp/core";
import { RequestError } from "../errors.ts";
import { activeIn } from "../guardrails/guardrails.ts";
import type { Reading } from "../guardrails/rules.ts";
import { buildCourse, type Course } from "../policies/course.ts";
import { loadPolicy } from "../policies/load.ts";
import type { Model } from "../policies/policy.ts";
import { syllabusOf } from "../policies/syllabus.ts";
import type { Store } from "../store/store.ts";
import type { GateOptions } from "./gate.ts";
import { type Judgement, type Rollout, revise } from "./state.ts";

/** What {@link promote} takes. */
export interface PromoteOptions extends GateOptions {
  /** The share of learners for a trial. With `override`, it asks for a trial. @defaultValue 0.2 */
  share?: number;
  /** Runs the model beside the serving one, and records its choices without serving them. */
  shadow?: boolean;
  /** Why the model is to serve whatever the verdict. It is recorded with that verdict. */
  override?: string;
  /** Milliseconds since 1970. @defaultValue Date.now */
  clock?: () => number;
}

type Change = NonNullable<Rollout["change"]>;

/**
 * Judges a model against the policy now serving, and acts on the verdict: `deploy` serves it to all,
 * `trial` to a randomized share, and any other is refused. For the model on trial, the trial's own
 * results decide. Services take up the change within a second; call this from another process or
 * thread, since judging takes seconds.
 */
export async function promote(
  store: Store,
  model: Model,
  options: PromoteOptions = {},
): Promise<Rollout & { change: Change }> {
  const { share = 0.2, shadow, override, clock = Date.now } = options;
  checkNumber("share", share, { above: 0, below: 1 });
  if (override?.trim() === "") throw new OptionError("override needs a reason, which is recorded.");
  const { catalog, prerequisites } = (await store.registry.syllabus()) ?? (await syllabusOf(model));
  const saved = await vet(model, buildCourse(catalog, prerequisites));
  const version = saved.id;
  const rollout = await store.registry.rollout();
  const { serving, candidate } = rollout;
  if (version === serving) throw new RequestError("conflict", `${version} is already serving.`);
  const running = candidate !== undefined && candidate.share > 0;
  if (running && (candidate.version !== version || shadow)) {
    throw new RequestError(
      "conflict",
      `${candidate.version} is on trial. Promote it again to judge the trial, or roll back to end it.`,
    );
  }

  const judgement = shadow ? undefined : await judge(store, model, rollout, options);
  let action: Change["action"] = "shadow";
  if (judgement) {
    const [reading] =
      candidate?.version === version ? await store.registry.readings(version, 1) : [];
    action = actOn(judgement, running, reading);
    if (override !== undefined) action = options.share === undefined ? "deploy" : "trial";
  }
  if (action !== "refuse" && action !== "wait") await store.registry.addModel(saved);
  const change = { time: clock(), action, version, override, ...judgement };
  return {
    ...(await store.registry.addRollout(revise(rollout, change, shadow ? 0 : share))),
    change,
  };
}

/** What a verdict leads to. Where the model's own guardrails hold it back, the reasons gain that. */
function actOn(
  { verdict, reasons }: Judgement,
  onTrial: boolean,
  reading?: Reading,
): Change["action"] {
  const held = onTrial ? "wait" : "refuse";
  if (verdict === "inconclusive") return held;
  if (verdict === "keep") return onTrial ? "roll-back" : "refuse";
  const alarms = activeIn(reading).filter((name) => name !== "drift");
  if (alarms.length === 0) return verdict;
  reasons.unshift(
    `It is held back while these guardrails are in force for it: ${alarms.join(", ")}.`,
  );
  return held;
}

/** A store that cannot judge a model has said nothing about it, and an override still holds. */
async function judge(
  store: Store,
  model: Model,
  rollout: Rollout,
  options: PromoteOptions,
): Promise<Judgement> {
  const { clock = Date.now } = options;
  try {
    return rollout.candidate?.share
      ? await (await import("./trial.ts")).judgeTrial(store, model, rollout, {
          ...options,
          now: clock(),
        })
      : await (await import("./gate.ts")).judgeCandidate(store, model, rollout.serving, options);
  } catch (error) {
    if (!isLpError(error)) throw error;
    return {
      verdict: "inconclusive",
      reasons: [`The store cannot judge this model. ${error.message}`],
    };
  }
}

/** Ends the trial or the shadow if there is one, and otherwise returns to the policy before. */
export async function rollBack(store: Store, { clock = Date.now } = {}): Promise<Rollout> {
  const rollout = await store.registry.rollout();
  if (!rollout.candidate && rollout.earlier.length === 0) {
    throw new RequestError(
      "conflict",
      "The cold-start policy is serving alone, so there is nothing to roll back.",
    );
  }
  const version = rollout.candidate?.version ?? rollout.serving;
  return store.registry.addRollout(
    revise(rollout, { time: clock(), action: "roll-back", version }),
  );
}

/** Serves the model that a service starts with. Starting with it again undoes no later change. */
export async function startWith(
  store: Store,
  course: Course,
  model: Model,
  { clock = Date.now, onNotice }: Pick<PromoteOptions, "clock" | "onNotice">,
): Promise<void> {
  const saved = await vet(model, course);
  const version = saved.id;
  await store.registry.addModel(saved);
  const rollout = await store.registry.rollout();
  const isServing = rollout.serving === version;
  if (rollout.startedWith === version) {
    if (isServing) return;
    return onNotice?.(
      `The rollout has moved on from ${version} since the last start, and stays as it is.`,
    );
  }
  const verdict = model.kind === "paths" ? model.verdict : model.evidence.verdict;
  const override = `Named at the start. Against its own training log, its verdict was ${verdict}.`;
  // Even where nothing changes the start is recorded, or the next one would undo a rollback.
  const next = isServing
    ? { ...rollout, revision: rollout.revision + 1, change: undefined }
    : revise(rollout, { time: clock(), action: "deploy", version, override });
  await store.registry.addRollout({ ...next, startedWith: version }).catch(async (error) => {
    if ((await store.registry.rollout()).serving !== version) throw error; // Else a twin was first.
  });
  if (isServing) return;
  onNotice?.(
    `${version} now serves everyone, without being judged here. Against its own training log, its verdict was ${verdict}.`,
  );
}

/** Refuses a model that cannot serve, before anything is changed. */
async function vet(model: Model, course: Course): Promise<{ id: string; text: string }> {
  (await loadPolicy(course, model)).dispose();
  return (await import("@lp/pipeline/node")).serializeModel(model);
}
