/**
 * Whether the interval holds the truth when training and selection are included, all with default
 * settings. The arguments are the number of runs of each case, and then the cases.
 */
import { trainOffline } from "@lp/pipeline";
import type { OfflineReport } from "@lp/report";
import {
  type DecisionLogOptions,
  decisionColumns,
  type ProblemOptions,
  simulateDecisions,
  simulateEvents,
  tabularProblem,
  tutoringPlatform,
} from "@lp/simulator";
import { useBackend } from "@lp/tensor";
import { trainAndGrade } from "../offline/tabular.ts";
import { truthOf } from "../offline/tutoring.ts";

type Run = { report: OfflineReport; trueImprovement: number };

const problems = ["stamina", "misconception", "feedback", "prerequisites", "challenge"] as const;
const strength = 2;

function tabular(options: ProblemOptions, log: DecisionLogOptions): (seed: number) => Promise<Run> {
  return (seed) => {
    const problem = tabularProblem(problems[seed % problems.length], options);
    const columns = decisionColumns(simulateDecisions(problem, { learners: 1500, seed, ...log }));
    return trainAndGrade(problem, columns, { seed, sensitivity: [strength] });
  };
}

async function tutoring(seed: number, propensities: boolean): Promise<Run> {
  const platform = tutoringPlatform();
  const sessions = 3;
  const cohort = {
    firstLearner: 1000 * seed,
    learners: 1000,
    sessions,
    propensities,
  };
  const { model, report } = await trainOffline(simulateEvents(platform, cohort), { seed });
  return {
    report,
    trueImprovement: (await truthOf(platform, model, 1000, sessions)).return.difference,
  };
}

const cases: Record<string, (seed: number) => Promise<Run>> = {
  "best-logger": tabular({ quality: 1, exploration: 0 }, {}),
  "best-logger-exploring": tabular({ quality: 1, exploration: 0.1 }, {}),
  "no-effect": tabular({ actionsMatter: false }, {}),
  "200-learners": tabular({}, { learners: 200 }),
  "little-exploration": tabular({ exploration: 0.1 }, {}),
  "estimated-propensities": tabular({}, { propensities: false }),
  tutoring: (seed) => tutoring(seed, true),
  "tutoring-derived-actions": (seed) => tutoring(seed, false),
  confounded: tabular({}, { confounding: strength }),
};

const holds = (
  { lower, upper }: { lower: number | null; upper: number | null },
  truth: number,
): boolean => (lower ?? -Infinity) <= truth && truth <= (upper ?? Infinity);

const [runs = "20", ...chosen] = process.argv.slice(2);
await useBackend("simd", { threads: 1 });
console.log(
  "| Case | Runs | Adequate | Of those, covered | Deploy or trial | No better | Of those, deploy or trial | Bounds hold |",
);
for (const name of chosen.length > 0 ? chosen : Object.keys(cases)) {
  const results: Run[] = [];
  for (let seed = 1; seed <= Number(runs); seed++) {
    const { report, trueImprovement } = await cases[name](seed);
    results.push({ report, trueImprovement });
    console.error(
      name,
      seed,
      report.verdict,
      report.recommended,
      report.policy.boldness,
      JSON.stringify(report.improvement),
      trueImprovement,
    );
  }
  const promoted = ({ report }: Run): boolean =>
    report.verdict === "deploy" || report.verdict === "trial";
  const adequate = results.filter(({ report }) => report.adequate);
  const noBetter = results.filter(({ trueImprovement }) => trueImprovement <= 1e-6);
  const counts = [
    results,
    adequate,
    adequate.filter((run) => holds(run.report.improvement, run.trueImprovement)),
    results.filter(promoted),
    noBetter,
    noBetter.filter(promoted),
    results.filter(({ report, trueImprovement }) =>
      report.sensitivity?.bounds.some(
        (bounds) => bounds.strength === strength && holds(bounds, trueImprovement),
      ),
    ),
  ];
  console.log(`| ${name} | ${counts.map(({ length }) => length).join(" | ")} |`);
}
