import { argmax, mean } from "@lp/core";
import type { Assessment, Decisions } from "@lp/cql";
import type { PolicyFacts, Safety } from "@lp/report";

// The offline paper's Table 7.
const lowSupport = 0.12;
const highUncertainty = 0.42;
const plottedStates = 400;

/** Table 7's figures, weighting each action by the probability that the policy gives it. */
export function safetyOf(
  { rows, behavior, uncertainty }: Assessment,
  { probabilities, pruned, fallback }: Decisions,
): Safety {
  let [support, unsupported, uncertain] = [0, 0, 0];
  for (let cell = 0; cell < probabilities.length; cell++) {
    support += probabilities[cell] * behavior[cell];
    if (behavior[cell] < lowSupport) unsupported += probabilities[cell];
    if (uncertainty[cell] > highUncertainty) uncertain += probabilities[cell];
  }
  return {
    meanSupport: support / rows,
    lowSupportRate: unsupported / rows,
    highUncertaintyRate: uncertain / rows,
    prunedRate: mean(pruned),
    fallbackRate: mean(fallback),
  };
}

/** Figure 7's points: the highest-valued action of evenly spaced states. */
export function favouritesOf(
  assessment: Assessment,
  { pruned }: Decisions,
): PolicyFacts["favourites"] {
  const { rows, behavior, uncertainty } = assessment;
  const count = Math.min(rows, plottedStates);
  return Array.from({ length: count }, (_, index) => {
    const row = Math.floor((index * rows) / count);
    const cell = bestCell(assessment, row);
    return { support: behavior[cell], uncertainty: uncertainty[cell], pruned: pruned[row] === 1 };
  });
}

/** Where in the `[rows, actions]` tables a row's highest-valued open action is. */
function bestCell({ rows, behavior, value }: Assessment, row: number): number {
  const actionCount = behavior.length / rows;
  const start = row * actionCount;
  const open = value
    .slice(start, start + actionCount)
    .map((worth, action) => (behavior[start + action] > 0 ? worth : -Infinity));
  return start + argmax(open);
}

/** Each action's mean probability before and after. */
export function actionShares(
  actions: readonly string[],
  logging: Float32Array,
  learned: Float32Array,
): PolicyFacts["actions"] {
  const shares = actions.map((name) => ({ name, logging: 0, learned: 0 }));
  const rows = logging.length / actions.length;
  for (let cell = 0; cell < logging.length; cell++) {
    shares[cell % actions.length].logging += logging[cell] / rows;
    shares[cell % actions.length].learned += learned[cell] / rows;
  }
  return shares;
}
