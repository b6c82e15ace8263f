import { applyScaler } from "@lp/encoding";
import { OfflinePolicy, type OfflineTraining } from "@lp/pipeline";
import { percent, signed } from "@lp/report";
import { bestPolicy, exactValue, type TabularProblem } from "@lp/simulator";

/** A sentence that sets the estimated improvement beside the exact one. */
export async function compareWithTruth(
  problem: TabularProblem,
  { model, report }: OfflineTraining,
): Promise<string | undefined> {
  if (model.encoding.kind !== "decisions") return undefined;
  const state = applyScaler(model.encoding.scaler, Float64Array.from(problem.cells.state));
  const policy = new OfflinePolicy(model);
  const table = await policy.probabilities({ rows: problem.cells.rows, state });
  policy.dispose();
  const [today, learned, best] = [problem.logger, table, bestPolicy(problem, report)].map(
    (probabilities) => exactValue(problem, probabilities, report).value,
  );
  const { value, lower, upper } = report.improvement;
  return `The estimated improvement is ${signed(value)} (${signed(lower)} to ${signed(upper)}). The true one is ${signed(learned - today)}, which is ${percent((learned - today) / (best - today))} of the most that any policy could gain.`;
}
