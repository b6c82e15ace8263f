export {
  type CsvOptions,
  type CsvPiece,
  type SimulatedCsv,
  simulateCsv,
} from "./csv/simulate-csv.ts";
export { Kss, type KssObservation, type KssOptions } from "./kss/environment.ts";
export { kssReferences, scoreKssReference } from "./kss/policies.ts";
export { type EnglishOptions, englishCourse } from "./platform/english.ts";
export {
  PlatformEnvironment,
  type PlatformEnvironmentOptions,
  type PlatformObservation,
} from "./platform/environment.ts";
export {
  type Cohort,
  type EventLogOptions,
  simulateEvents,
  simulateHistories,
} from "./platform/event-log.ts";
export { SimulatedLearner } from "./platform/learner.ts";
export type { Platform } from "./platform/platform.ts";
export {
  type Comparison,
  compareWithLogger,
  type RolloutOptions,
  type Scorer,
} from "./platform/rollout.ts";
export { type TutoringOptions, tutoringPlatform } from "./platform/tutoring.ts";
export {
  atSteps,
  type DecisionLogOptions,
  decisionColumns,
  simulateDecisions,
  type TabularLog,
} from "./tabular/log.ts";
export {
  type ProblemName,
  type ProblemOptions,
  problemNames,
  type TabularProblem,
  tabularProblem,
} from "./tabular/problem.ts";
export {
  bestPolicy,
  type ExactValue,
  exactValue,
  greedyPolicy,
  mixPolicies,
  type PolicyTable,
  tabulate,
  type ValueOptions,
} from "./tabular/solve.ts";
