import {
  atSteps,
  bestPolicy,
  exactValue,
  mixPolicies,
  simulateDecisions,
  tabularProblem,
} from "@lp/simulator";

/** A decision log as rows of cells, with the true improvement of the policy in its `target_…`. */
export interface SimulatedLog {
  columns: string[];
  rows: (string | number)[][];
  trueImprovement: number;
}

export function simulateLog(learners: number): SimulatedLog {
  const problem = tabularProblem("stamina");
  const target = mixPolicies(problem.logger, bestPolicy(problem), 0.5);
  const truth = exactValue(problem, target);
  const log = simulateDecisions(problem, { learners, episodes: 2, seed: 1 });
  const { actions, episodeOffsets, stateSize } = log;
  const families = [
    { name: "state", width: stateSize, values: log.state },
    { name: "target", width: actions.length, values: atSteps(target, log) },
    { name: "q", width: actions.length, values: atSteps(truth.q, log) },
  ];

  const rows: SimulatedLog["rows"] = [];
  log.episodeLearner.forEach((learner, episode) => {
    for (let row = episodeOffsets[episode]; row < episodeOffsets[episode + 1]; row++) {
      const step = row - episodeOffsets[episode];
      const decision = [log.action[row], log.reward[row], log.propensity?.[row] ?? ""];
      const wide = families.flatMap(({ width, values }) => [
        ...values.subarray(row * width, (row + 1) * width),
      ]);
      rows.push([log.learners[learner], episode, step, ...decision, ...wide]);
    }
  });
  const numbered = families.flatMap(({ name, width }) =>
    Array.from({ length: width }, (_, index) => `${name}_${index}`),
  );
  return {
    columns: ["student_id", "episode", "step", "action", "reward", "propensity", ...numbered],
    rows,
    trueImprovement: truth.value - exactValue(problem, problem.logger).value,
  };
}
