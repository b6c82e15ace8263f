import { type CatalogItem, checkNumber, isLpError, OptionError } from "@lp/core";
import { RequestError } from "../errors.ts";
import { activeIn } from "../guardrails/guardrails.ts";
import { buildCourse, type Course } from "../policies/course.ts";
import { loadPolicy } from "../policies/load.ts";
import type { Model } from "../policies/policy.ts";
import type { Store } from "../store/store.ts";
import type { GateOptions } from "./gate.ts";
import { type Judgement, type Rollout, revise } from "./state.ts";

export interface PromoteOptions extends GateOptions {
  /** The share of learners for a trial. With `override`, it asks for a trial. @defaultValue 0.2 */
  share?: number;
  /** Runs the model beside the serving one, and records its choices without serving them. */
  shadow?: boolean;
  /** Why the model is to serve whatever the verdict. It is recorded with that verdict. */
  override?: string;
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
  const saved = await vet(model, buildCourse(options.catalog ?? itemsOf(model)));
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
    const held = running ? "wait" : "refuse";
    const byVerdict = {
      deploy: "deploy",
      trial: "trial",
      keep: running ? "roll-back" : "refuse",
      inconclusive: held,
    } as const;
    action = byVerdict[judgement.verdict];
    const [reading] =
      candidate?.version === version ? await store.registry.readings(version, 1) : [];
    const alarms = activeIn(reading).filter((name) => name !== "drift");
    if (alarms.length > 0 && (action === "deploy" || action === "trial")) {
      action = held;
      judgement.reasons.unshift(
        `It is held back while these guardrails are in force for it: ${alarms.join(", ")}.`,
      );
    }
    if (override !== undefined) action = options.share === undefined ? "deploy" : "trial";
  }
  if (action !== "refuse" && action !== "wait") await store.registry.addModel(saved);
  const change = { time: clock(), action, version, override, ...judgement };
  return {
    ...(await store.registry.addRollout(revise(rollout, change, shadow ? 0 : share))),
    change,
  };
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
  if (rollout.serving === version) return;
  if (rollout.startedWith === version) {
    return onNotice?.(
      `The rollout has moved on from ${version} since the last start, and stays as it is.`,
    );
  }
  const verdict = model.kind === "paths" ? model.verdict : model.evidence.verdict;
  const override = `Named at the start. Against its own training log, its verdict was ${verdict}.`;
  const next = revise(rollout, { time: clock(), action: "deploy", version, override });
  await store.registry.addRollout({ ...next, startedWith: version }).catch(async (error) => {
    if ((await store.registry.rollout()).serving !== version) throw error; // Else a twin was first.
  });
  onNotice?.(
    `${version} is served without being judged here, which is recorded as an override. ${override}`,
  );
}

/** Refuses a model that cannot serve, before anything is changed. */
async function vet(model: Model, course: Course): Promise<{ id: string; text: string }> {
  (await loadPolicy(course, model)).dispose();
  return (await import("@lp/pipeline/node")).serializeModel(model);
}

/** Enough of a catalog to try a model on. */
function itemsOf(model: Model): readonly CatalogItem[] {
  const events =
    model.kind === "offline" && model.encoding?.kind === "events"
      ? model.encoding.model
      : undefined;
  return events?.encoder.items.slice(0, 100) ?? [{ id: "any", skills: [] }];
}
