import { type DecisionLog, mean, percent } from "@lp/core";
import { bandsOf, type Condition, findCondition, placesOf } from "./conditions.ts";
import type { Feature } from "./features.ts";

const sampleSize = 4000;
const mostSentences = 6;
const smallestShift = 0.02;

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
  const sample = new Int32Array(Math.ceil(log.action.length / stride)).map(
    (_, place) => place * stride,
  );
  const bands = features.map((feature, index) => bandsOf(log, sample, feature, index));
  const column = (table: Float32Array, action: number): Float64Array =>
    new Float64Array(sample).map((step) => table[step * log.actions.length + action]);

  const findings = log.actions.flatMap((_, action) => {
    const before = column(logging, action);
    const rises = column(learned, action).map((after, place) => after - before[place]);
    return [rises, rises.map((rise) => -rise)]
      .filter((shifts) => shifts.some((shift) => shift >= smallestShift))
      .map((shifts) => ({ ...findCondition(bands, shifts, mean(shifts)), action }));
  });
  return findings
    .filter(({ shift }) => shift >= smallestShift)
    .sort((a, b) => b.score - a.score)
    .slice(0, mostSentences)
    .map(({ action, ...condition }) => {
      const places = placesOf(condition, sample.length);
      const [before, after] = [logging, learned]
        .map((table) => column(table, action))
        .map((values) => mean(Array.from(places, (place) => values[place])));
      return sentence(condition, log.actions[action], before, after);
    });
}

function sentence(
  { clauses, share }: Condition,
  action: string,
  before: number,
  after: number,
): string {
  const words = clauses.map(({ bands, cut, above }) => bands.words[cut][Number(above)]);
  const when =
    words.length === 0
      ? "Overall"
      : `When ${words.join(" and ")} (${wholePercent(share)} of decisions)`;
  const choice = `${/^\d+$/.test(action) ? "action " : ""}“${action}”`;
  const often =
    after >= 1.5 * before
      ? `${(after / before).toFixed(1)} times as often`
      : `${after > before ? "more" : "less"} often`;
  return `${when}, it chooses ${choice} ${often}: ${wholePercent(after)} of the time, against ${wholePercent(before)} today.`;
}

function wholePercent(share: number): string {
  return share > 0 && share < 0.005 ? "under 1%" : percent(share);
}
