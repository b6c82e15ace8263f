import { hashFraction } from "@lp/core";
import type { Estimate, Verdict } from "@lp/ope";

/** The version of the policy that serves before any model does. */
export const coldStart = "cold-start";

/** What is known of a candidate, against the policy now serving. */
export interface Judgement {
  verdict: Verdict;
  reasons: string[];
  improvement?: Estimate;
}

/** Who is served by what, and the change that made it so. */
export interface Rollout {
  revision: number;
  serving: string;
  /** The versions that served before, latest last. */
  earlier: string[];
  /** A policy on trial or, with a share of 0, in shadow. `since` is the revision that began it. */
  candidate?: { version: string; share: number; since: number };
  /** The model that a service was last started with. */
  startedWith?: string;
  change?: Partial<Judgement> & {
    time: number;
    action: "deploy" | "trial" | "shadow" | "refuse" | "wait" | "roll-back";
    version: string;
    /** Why someone acted without a verdict, or against one. */
    override?: string;
  };
}

export const firstRollout: Rollout = { revision: 0, serving: coldStart, earlier: [] };

/** Whether a learner is in the trial's share. Each trial draws its own, and keeps it throughout. */
export function onTrial({ candidate }: Rollout, learner: string): boolean {
  if (!candidate) return false;
  return hashFraction(learner, `trial ${candidate.version} ${candidate.since}`) < candidate.share;
}

/** The next revision: `change` applied to `rollout`. `share` is for a trial. */
export function revise(
  rollout: Rollout,
  change: NonNullable<Rollout["change"]>,
  share = 0,
): Rollout {
  const { serving, earlier, candidate } = rollout;
  const { action, version } = change;
  const next = { ...rollout, revision: rollout.revision + 1, change };
  switch (action) {
    case "deploy":
      return { ...next, serving: version, earlier: [...earlier, serving], candidate: undefined };
    case "trial":
    case "shadow":
      return { ...next, candidate: { version, share, since: next.revision } };
    case "roll-back":
      if (candidate) return { ...next, candidate: undefined };
      return { ...next, serving: earlier.at(-1) ?? coldStart, earlier: earlier.slice(0, -1) };
    case "refuse":
    case "wait":
      return next;
  }
}
