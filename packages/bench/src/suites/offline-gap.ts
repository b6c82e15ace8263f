/** How much of the gap to the best policy default training closes. Arguments name the problems. */
import {
  decisionColumns,
  type ProblemName,
  problemNames,
  simulateDecisions,
  tabularProblem,
} from "@lp/simulator";
import { useBackend } from "@lp/tensor";
import { trainAndGrade } from "../offline/tabular.ts";

const developedOn = [...problemNames, "1", "2", "3"];
const confirmedOn = ["101", "102", "103", "104", "105", "106"];
const names = process.argv.length > 2 ? process.argv.slice(2) : [...developedOn, ...confirmedOn];
const percent = (share: number): string => `${Math.round(100 * share)}%`;

await useBackend("simd", { threads: 1 });
console.log("| Problem | Horizon | Verdict | Gap closed | By one-step greedy | Estimate | Truth |");
for (const name of names) {
  const problem = tabularProblem(/^\d+$/.test(name) ? Number(name) : (name as ProblemName));
  const log = decisionColumns(simulateDecisions(problem, { learners: 10_000 }));
  const { report, gapClosed, greedyGapClosed, trueImprovement } = await trainAndGrade(
    problem,
    log,
    {},
  );
  const { value, lower, upper } = report.improvement;
  const estimate = `${value?.toFixed(2)} (${lower?.toFixed(2)} to ${upper?.toFixed(2)})`;
  const cells = [
    name,
    problem.horizon,
    report.verdict,
    percent(gapClosed),
    percent(greedyGapClosed),
    estimate,
    trueImprovement.toFixed(2),
  ];
  console.log(`| ${cells.join(" | ")} |`);
}
