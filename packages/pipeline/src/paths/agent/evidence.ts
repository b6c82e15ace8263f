import type { CandidateRules, Curriculum } from "@lp/candidates";
import type { Knowledge } from "@lp/state-encoder";

const answersToMaster = 2;
const margin = 0.01;

/**
 * The mastery that the rules act on. An untried skill is estimated from other learners, which can
 * put it very high. So it stays just short of mastered until the learner has twice answered it, or
 * done well in a skill that builds on it; and a learner with no answers has unlocked nothing.
 */
export function provenMastery(
  { graph: { order, dependents } }: Curriculum,
  { masteredAt, unlockAt }: CandidateRules,
  { skills: beliefs }: Knowledge,
  estimates: Float32Array,
): Float32Array {
  // The graph may name skills that the encoder does not, which no item teaches.
  const mastery = new Float32Array(order.length);
  const proven = new Uint8Array(order.length);
  let cap = unlockAt || masteredAt;
  for (const [skill, { answers }] of beliefs) {
    if (answers > 0) cap = masteredAt;
    if (answers >= answersToMaster) proven[skill] = 1;
  }
  for (let place = order.length - 1; place >= 0; place--) {
    const skill = order[place];
    for (let at = dependents.offsets[skill]; at < dependents.offsets[skill + 1]; at++) {
      const later = dependents.values[at];
      if (proven[later] && mastery[later] >= unlockAt) proven[skill] = 1;
    }
    const estimate = skill < estimates.length ? estimates[skill] : 0;
    mastery[skill] = proven[skill] ? estimate : Math.min(estimate, Math.max(0, cap - margin));
  }
  return mastery;
}
