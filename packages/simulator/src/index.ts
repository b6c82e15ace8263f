export { Kss, type KssObservation, type KssOptions } from "./kss/environment.ts";
export { kssReferences, scoreKssReference } from "./kss/policies.ts";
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
