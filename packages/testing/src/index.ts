export { catalog, type PrerequisiteGraph, prerequisiteGraph } from "./curricula.ts";
export { type Estimator, type EstimatorTraits, estimatorLaws } from "./estimator-laws.ts";
export { type ExhaustiveLog, exhaustiveLog } from "./exhaustive.ts";
export type { Law } from "./law.ts";
export {
  type EpisodeConstraints,
  episodes,
  events,
  type LoggedEpisode,
  type LoggedStep,
} from "./logs.ts";
export { type PolicyShape, policy, stateBatch } from "./policies.ts";
export { policyLaws } from "./policy-laws.ts";
export { identifier, probabilities } from "./values.ts";
