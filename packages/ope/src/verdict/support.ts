import { sum } from "@lp/core";
import { widened } from "../inference/allowance.ts";
import type { Profile } from "../sums/profile.ts";
import type { Candidate } from "./candidates.ts";

/** An action that the target would have taken this often, and the log never did, is unsupported. */
const conspicuousAbsence = 5;

/** How many of the target's decisions are on unsupported actions. */
function unsupportedDecisions({ unsupported, targetMass, taken }: Profile): number {
  const absent = targetMass.filter((mass, action) => !taken[action] && mass >= conspicuousAbsence);
  return Math.max(unsupported.mass, sum(absent));
}

export function unsupportedShare(profile: Profile): number {
  return Math.min(1, unsupportedDecisions(profile) / profile.steps);
}

/**
 * No estimator sees what an unsupported action leads to, however seldom the target takes one. Each
 * such decision is allowed to change an episode's return by the range of the logged returns. Nothing
 * corrects `q` for an action that the log lacks, so all that it credits one with may be wrong too.
 */
export function unsupportedMargin(estimator: Candidate["name"], profile: Profile): number {
  const { returns, episodes, unsupported, absentCredit, taken } = profile;
  const absent = sum(absentCredit.filter((_, action) => !taken[action]));
  const credit = estimator === "snips" ? 0 : Math.max(unsupported.credit, absent);
  const share = Math.min(1, unsupportedDecisions(profile) / episodes);
  return share * (returns.most - returns.least) + credit / episodes;
}

export function allowForUnsupported(candidate: Candidate, profile: Profile): Candidate {
  const margin = unsupportedMargin(candidate.name, profile);
  const improvement = widened(candidate.improvement, { below: margin, above: margin });
  return { ...candidate, improvement };
}
