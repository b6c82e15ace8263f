import { OfflinePolicy, type OfflineTraining } from "@lp/pipeline";
import { percent, signed } from "@lp/report";
import { bestPolicy, exactValue, type TabularProblem } from "@lp/simulator";

/** A sentence that sets the estimated improvement beside the exact one. */
export async function compareWithTruth(
  problem: TabularProblem,
  { model, report }: OfflineTraining,
): Promise<string> {
  const policy = new OfflinePolicy(model);
  const table = await policy.predict(problem.cells);
  policy.dispose();
  const [today, learned, best] = [problem.logger, table, bestPolicy(problem, report)].map(
    (probabilities) => exactValue(problem, probabilities, report).value,
  );
  const { value, lower, upper } = report.improvement;
  const estimate = `${signed(value)} (${signed(lower)} to ${signed(upper)})`;
  const share = percent((learned - today) / (best - today));
  return `The estimated improvement is ${estimate}. The true one is ${signed(learned - today)}, which is ${share} of the most that any policy could gain.`;
}
