export { serveConfig } from "./config.ts";
export { RequestError, StoreError } from "./errors.ts";
export { type GuardrailOptions, Guardrails, type Watched } from "./guardrails/guardrails.ts";
export type { Intent } from "./guardrails/responses.ts";
export type { Gauge, GuardrailName, Reading } from "./guardrails/rules.ts";
export { createHandler, type Handler, type HandlerOptions } from "./http/handler.ts";
export { type ListenOptions, listen, type Service } from "./http/listen.ts";
export type {
  Decision,
  Outcome,
  OutcomeRequest,
  Receipt,
  RecommendRequest,
  StoredDecision,
} from "./messages.ts";
export type { Model } from "./policies/policy.ts";
export type { Syllabus } from "./policies/syllabus.ts";
export { Recommender, type RecommenderOptions } from "./recommender.ts";
export { type PromoteOptions, promote, rollBack } from "./rollout/promote.ts";
export type { Judgement, Rollout } from "./rollout/state.ts";
export { updatePaths } from "./rollout/update.ts";
export type { ServingState } from "./roster.ts";
export type { ServedEvent } from "./store/events.ts";
export { exportLog } from "./store/export.ts";
export { type LogOptions, readEvents } from "./store/log.ts";
export { Store } from "./store/store.ts";
