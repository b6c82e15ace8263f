export { catalog, type PrerequisiteGraph, prerequisiteGraph } from "./curricula.ts";
export {
  type Estimator,
  type EstimatorTraits,
  estimatorLaws,
  type Law,
  policyLaws,
} from "./laws.ts";
export {
  type EpisodeConstraints,
  type ExhaustiveLog,
  episodes,
  events,
  exhaustiveLog,
  type LoggedEpisode,
  type LoggedStep,
  probabilities,
} from "./logs.ts";
export { type PolicyShape, policy, stateBatch } from "./policies.ts";
export { identifier } from "./values.ts";
