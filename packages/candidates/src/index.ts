export { buildCurriculum, type Curriculum, type CurriculumOptions } from "./curriculum.ts";
export { type Cause, explainCandidates, explainItem, type Reason } from "./explain.ts";
export { buildGraph, type GraphOptions, type SkillGraph } from "./graph.ts";
export {
  describeLearner,
  type LearnerDescription,
  type LearnerState,
  recordAnswer,
  type TrackedLearner,
} from "./learner.ts";
export { countAt, type Lists, listAt } from "./lists.ts";
export {
  coherence,
  exposureIntensity,
  itemLearnability,
  itemMastery,
  learnability,
} from "./measures.ts";
export type { Resource } from "./resources.ts";
export { type CandidateRules, candidateRules } from "./rules.ts";
export { Screening } from "./screening.ts";
export { type CandidateStatus, type Candidates, selectCandidates } from "./select.ts";
