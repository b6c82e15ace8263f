export { type NewAgent, PathAgent, type PathChoice, type SavedAgent } from "./agent.ts";
export { PathEnvironment, type PathLearner, type PathStart } from "./environment.ts";
export { copyPathMemory, type PathEncoder, type PathMemory, type PathRequest } from "./learner.ts";
export type { Offer, PathObservation } from "./offer.ts";
export type { AgentOptions, AgentSettings } from "./settings.ts";
export {
  type AgentTraining,
  cloneLog,
  type LoggedPath,
  trainAgent,
  updateAgent,
} from "./training.ts";
