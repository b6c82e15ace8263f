import {
  bestPolicy,
  compareWithLogger,
  exactValue,
  greedyPolicy,
  problemNames,
  simulateDecisions,
  simulateEvents,
  tabularProblem,
  tutoringPlatform,
} from "@lp/simulator";
import { time } from "../timing.ts";

console.table(
  problemNames.map((name) => {
    const problem = tabularProblem(name);
    const [logger, greedy, best] = [problem.logger, greedyPolicy(problem), bestPolicy(problem)].map(
      (policy) => Number(exactValue(problem, policy).value.toFixed(2)),
    );
    return {
      name,
      horizon: problem.horizon,
      actions: problem.actions.length,
      logger,
      greedy,
      best,
    };
  }),
);

const platform = tutoringPlatform();
const ladder = tabularProblem("ladder");
const jobs: Record<string, () => number | Promise<number>> = {
  "decisions of ladder": () => simulateDecisions(ladder, { learners: 100_000 }).action.length,
  "events in 128,640 tutoring sessions": () =>
    simulateEvents(platform, { learners: 16_080 }).length,
  "steps of paired rollouts": async () => {
    const { steps } = await compareWithLogger(platform, platform.logger, { learners: 1000 });
    return Math.round(1000 * platform.usual.sessions * (steps.tutor + steps.logger));
  },
};
for (const [name, job] of Object.entries(jobs)) {
  let rows = 0;
  const work = async (): Promise<void> => {
    rows = await job();
  };
  const milliseconds = await time(work, 1, 0);
  console.log(`${rows.toLocaleString("en-US")} ${name}: ${(milliseconds / 1000).toFixed(2)} s`);
}
