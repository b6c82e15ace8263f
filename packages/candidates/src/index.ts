export {
  buildCurriculum,
  type Curriculum,
  type CurriculumOptions,
  coherence,
  type Resource,
} from "./curriculum.ts";
export { type Cause, explainCandidates, type Reason } from "./explain.ts";
export { buildGraph, type GraphOptions, type SkillGraph } from "./graph.ts";
export {
  describeLearner,
  type LearnerDescription,
  type LearnerState,
  recordAnswer,
  type TrackedLearner,
} from "./learner.ts";
export { type Lists, listAt } from "./lists.ts";
export { type CandidateRules, candidateRules } from "./rules.ts";
export {
  exposureIntensity,
  itemLearnability,
  itemMastery,
  learnability,
  Screening,
} from "./screening.ts";
export { type CandidateStatus, type Candidates, selectCandidates } from "./select.ts";
