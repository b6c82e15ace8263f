import { type DecisionLog, percent } from "@lp/core";
import type { Feature } from "./features.ts";

interface Condition {
  words: string[];
  features: number[];
  /** The sampled steps at which it holds. */
  steps: Int32Array;
  holds: (step: number) => boolean;
}

const sampleSize = 4000;
const mostSentences = 6;
const smallestShare = 0.02;
const smallestShift = 0.02;
/** A longer sentence must say this much more. */
const worthAnotherClause = 1.05;

/**
 * Says in sentences where `learned` differs most from `logging`, both `[steps, actions]`. For each
 * action it looks for up to two conditions on the state under which its probability moves most.
 */
export function accountOf(
  log: DecisionLog,
  features: readonly Feature[],
  logging: Float32Array,
  learned: Float32Array,
): string[] {
  const stride = Math.ceil(log.action.length / sampleSize);
  const sample = log.action.map((_, step) => step).filter((step) => step % stride === 0);
  const conditions = features.flatMap((feature, index) =>
    conditionsOn(log, sample, feature, index),
  );
  const always: Condition = { words: [], features: [], steps: sample, holds: () => true };
  const mean = (table: Float32Array, action: number, { steps }: Condition): number =>
    steps.reduce((sum, step) => sum + table[step * log.actions.length + action], 0) / steps.length;

  const findings = log.actions.flatMap((name, action) =>
    [1, -1].map((sign) => {
      const shift = (condition: Condition): number =>
        sign * (mean(learned, action, condition) - mean(logging, action, condition));
      // The square root trades how much the probability moves against how often that applies. Half
      // of what it does everywhere is discounted, in favour of what it does in particular states.
      const overall = Math.max(0, shift(always));
      const score = (condition: Condition): number =>
        condition.steps.length < smallestShare * sample.length
          ? 0
          : (shift(condition) - overall / 2) * Math.sqrt(condition.steps.length / sample.length);
      let best = { condition: always, score: score(always) };
      for (let clause = 0; clause < 2; clause++) {
        const { condition: base, score: toBeat } = best;
        for (const extra of conditions) {
          if (base.features.includes(extra.features[0])) continue;
          const condition = clause === 0 ? extra : both(base, extra);
          const value = score(condition);
          if (value > best.score && value > worthAnotherClause * toBeat)
            best = { condition, score: value };
        }
        if (best.condition === base) break;
      }
      return { ...best, name, action, shift: shift(best.condition) };
    }),
  );

  return findings
    .filter(({ shift }) => shift >= smallestShift)
    .sort((a, b) => b.score - a.score)
    .slice(0, mostSentences)
    .map(({ condition, name, action }) => {
      const [before, after] = [logging, learned].map((table) => mean(table, action, condition));
      const share = wholePercent(condition.steps.length / sample.length);
      const when =
        condition === always
          ? "Overall"
          : `When ${condition.words.join(" and ")} (${share} of decisions)`;
      const choice = `${/^\d+$/.test(name) ? "action " : ""}“${name}”`;
      const often =
        after >= 1.5 * before
          ? `${(after / before).toFixed(1)} times as often`
          : `${after > before ? "more" : "less"} often`;
      return `${when}, it chooses ${choice} ${often}: ${wholePercent(after)} of the time, against ${wholePercent(before)} today.`;
    });
}

function conditionsOn(
  { state, stateSize }: DecisionLog,
  sample: Int32Array,
  feature: Feature,
  index: number,
): Condition[] {
  const at = (step: number): number => state[step * stateSize + index];
  const sorted = Float32Array.from(sample, at).sort();
  const condition = (words: string, holds: Condition["holds"]): Condition => ({
    words: [words],
    features: [index],
    steps: sample.filter(holds),
    holds,
  });
  const cuts = new Set(
    [0.1, 0.3, 0.5, 0.7, 0.9].map((share) => sorted[Math.floor(share * sorted.length)]),
  );
  return [...cuts].flatMap((cut) => {
    const next = sorted.find((value) => value > cut);
    if (next === undefined) return [];
    const words = (bound: string, value: number): string =>
      feature.isFlag
        ? `“${feature.label}” is ${bound === "least" ? "true" : "false"}`
        : `${feature.label} is at ${bound} ${Number(feature.unscale(value).toPrecision(3)) + 0}`;
    return [
      condition(words("most", cut), (step) => at(step) <= cut),
      condition(words("least", next), (step) => at(step) > cut),
    ];
  });
}

function both(first: Condition, second: Condition): Condition {
  return {
    words: [...first.words, ...second.words],
    features: [...first.features, ...second.features],
    steps: first.steps.filter(second.holds),
    holds: (step) => first.holds(step) && second.holds(step),
  };
}

function wholePercent(share: number): string {
  return share > 0 && share < 0.005 ? "under 1%" : percent(share);
}
