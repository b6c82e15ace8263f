/** Would more help after wrong answers raise the right answers per session? Ask the log. */
import { crossFitQ, type Episode, type Estimate, evaluate } from "@lp/ope";
import { currentRule, type Rule, runSessions } from "./platform.ts";

const newRule: Rule = (wrongInARow) =>
  [
    [0.7, 0.2, 0.1],
    [0.2, 0.6, 0.2],
    [0.1, 0.2, 0.7],
  ][wrongInARow];

// 1. Turn each logged session into an episode.
const episodes: Episode[] = runSessions(currentRule, 4000, 1).map((rows) => ({
  learner: rows[0].student,
  steps: rows.map((row) => ({
    state: [row.wrongInARow],
    action: row.support,
    propensity: row.probability,
    reward: row.correct ? 1 : 0,
    targetProbs: newRule(row.wrongInARow),
  })),
}));

// 2. Optionally, fit a value model, which narrows the interval.
const q = await crossFitQ(episodes, { gamma: 1 });

// 3. Evaluate.
const result = evaluate(episodes, { gamma: 1, q, sensitivity: true });

const show = ({ value, lower, upper }: Estimate): string =>
  `${value?.toFixed(2)} (${lower?.toFixed(2)} to ${upper?.toFixed(2)})`;
console.log(`Verdict: ${result.verdict}. ${result.reasons.join(" ")}`);
console.log(`Right answers per session today: ${show(result.baseline)}`);
console.log(`With the new rule, by ${result.recommended}: +${show(result.improvement)}`);
const erasedAt = result.sensitivity?.erasedAt;
if (erasedAt)
  console.log(
    `The gain survives hidden causes that change an action's odds by ${erasedAt.toFixed(2)} times.`,
  );

// The app is simulated, so the answer can be checked by running both rules.
const rightAnswers = (rule: Rule): number =>
  runSessions(rule, 200_000, 2)
    .flat()
    .filter((row) => row.correct).length / 200_000;
console.log(
  `True gain in the simulation: +${(rightAnswers(newRule) - rightAnswers(currentRule)).toFixed(2)}`,
);
