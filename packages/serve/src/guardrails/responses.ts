import { sum } from "@lp/core";
import type { GuardrailName } from "./rules.ts";

/** What a policy would do in one state, before any guardrail. */
export interface Intent {
  /** π, for each option. */
  probabilities: ArrayLike<number>;
  /** μ: the probabilities of the policy that wrote the training log. */
  behavior?: ArrayLike<number>;
  /** Whether the option with the highest value was unsupported or too uncertain. */
  pruned?: boolean;
  /** The chance that an option is a jump in difficulty. */
  jump?: (option: number) => number;
  /** Earlier decisions in this session. */
  step?: number;
}

/** A restricted option keeps this much of its weight, so that the log can still judge it. */
const leak = 0.1;
/** Top-supported options have at least this much of the highest support. */
const topSupport = 0.5;
const fallbackShare = 0.5;
const clippedWeight = 4;
const shortHorizon = 10;

/**
 * Applies the automatic responses of Table 10, and returns the probabilities to draw from and to
 * log. An option that neither π nor μ takes stays at 0. Drift has no response here: it holds back
 * updates to the policy.
 */
export function restrain(intent: Intent, active: readonly GuardrailName[]): number[] {
  const { behavior, jump, step = 0 } = intent;
  let result = normalized(Array.from(intent.probabilities));
  if (behavior) {
    const usual = normalized(Array.from(behavior));
    const toward = (share: number): number[] =>
      result.map((probability, option) => (1 - share) * probability + share * usual[option]);
    if (active.includes("uncertainty")) result = toward(fallbackShare);
    if (active.includes("evidence")) {
      const floor = topSupport * Math.max(...usual);
      result = normalized(result.map((p, option) => (usual[option] >= floor ? p : leak * p)));
    }
    if (active.includes("tail")) {
      // The policy itself is clipped and cut short. Clipping only the estimate would hide the risk.
      const weight = largestWeight(result, usual, 0);
      if (step >= shortHorizon) result = usual;
      else if (weight > clippedWeight) result = toward(1 - (clippedWeight - 1) / (weight - 1));
    }
  }
  if (jump && active.includes("experience")) {
    result = normalized(result.map((p, option) => p && p * (1 - (1 - leak) * jump(option))));
  }
  return result;
}

/** The largest π / μ among the options whose π is above `least`. */
export function largestWeight(
  probabilities: readonly number[],
  behavior: ArrayLike<number>,
  least: number,
): number {
  return Math.max(0, ...probabilities.map((p, option) => (p > least ? p / behavior[option] : 0)));
}

function normalized(weights: number[]): number[] {
  const total = sum(weights);
  return total > 0 ? weights.map((weight) => weight / total) : weights;
}
