import type { LearnerState } from "@lp/candidates";
import type { LearningEvent } from "@lp/core";
import type { OfflineModel, PathModel } from "@lp/pipeline";
import type { GuardrailOptions, Watched } from "../guardrails/guardrails.ts";
import type { Decision } from "../messages.ts";
import type { Moment } from "../sessions.ts";
import type { Progress } from "./progress.ts";

/** What `lp train` or `lp paths train` saves. */
export type Model = OfflineModel | PathModel;

/** One learner, waiting for a decision. */
export interface Occasion extends Moment {
  progress: Progress;
  /** The request's goal and allowed items, by name and then by the catalog's numbers. */
  goal?: readonly string[];
  allowed?: readonly string[];
  numbered: Pick<LearnerState, "goal" | "allowed">;
}

/** An item, and its probability given an option. */
export type Showing = Decision["candidates"][number];

/** A policy's options on one occasion. An option is an action or, for a path policy, an item. */
export interface Proposal
  extends Pick<Watched, "probabilities" | "behavior" | "pruned" | "features"> {
  /** The options' names, where they are actions. */
  actions?: readonly string[];
  /** `moves` are the server's own; a model's `own` actions share no item with one another. */
  rule: "moves" | "own" | "items";
  complete: boolean;
  items(option: number): Showing[];
  reasons(option: number, item: string): string[];
  /** The policy's own view of mastery, and of the `steps` items to follow `event`. */
  outlook?(event: LearningEvent, steps: number): Promise<Outlook>;
}

export interface Outlook {
  items: string[];
  masteryOf(skill: string): number;
}

/** A policy that is ready to serve one catalog. */
export interface ServingPolicy<Memory = unknown> {
  ordinary?: GuardrailOptions["ordinary"];
  newMemory(): Memory;
  observe(memory: Memory, event: LearningEvent): void;
  /** Gives nothing where it has no item to offer. */
  propose(memory: Memory, occasion: Occasion): Promise<Proposal | undefined>;
  dispose(): void;
}
