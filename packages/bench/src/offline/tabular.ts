import type { DecisionColumns } from "@lp/core";
import {
  OfflinePolicy,
  type OfflineTraining,
  type TrainingOptions,
  trainOffline,
} from "@lp/pipeline";
import {
  bestPolicy,
  exactValue,
  greedyPolicy,
  type PolicyTable,
  type TabularProblem,
} from "@lp/simulator";

export interface Graded extends OfflineTraining {
  /** Exact, over the verdict's horizon. */
  trueImprovement: number;
  /** Shares of the gap between the logging policy and the best one, over whole episodes. */
  gapClosed: number;
  greedyGapClosed: number;
  seconds: number;
}

/** Trains on a log of `problem`, and grades the saved policy by dynamic programming. */
export async function trainAndGrade(
  problem: TabularProblem,
  log: DecisionColumns,
  options: TrainingOptions,
  toLogged = (state: Float32Array): ArrayLike<number> => state,
): Promise<Graded> {
  const start = performance.now();
  const { model, report } = await trainOffline(log, {
    actions: problem.actions.map((_, action) => String(action)),
    ...options,
  });
  const seconds = (performance.now() - start) / 1000;
  const policy = new OfflinePolicy(model);
  const learned = await policy.predict({
    rows: problem.cells.rows,
    state: toLogged(problem.cells.state),
  });
  policy.dispose();
  const gain = (table: PolicyTable, horizon?: number): number =>
    exactValue(problem, table, { horizon }).value -
    exactValue(problem, problem.logger, { horizon }).value;
  const gap = gain(bestPolicy(problem));
  return {
    model,
    report,
    trueImprovement: gain(learned, report.horizon),
    gapClosed: gain(learned) / gap,
    greedyGapClosed: gain(greedyPolicy(problem)) / gap,
    seconds,
  };
}
