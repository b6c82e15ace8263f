export {
  type EncodedEvents,
  type EventModel,
  type EventOptions,
  encodeEvents,
  prepareEvents,
  type ReuseOptions,
} from "./prepare.ts";
export { type SessionScorer, sessionScorer } from "./score.ts";
export { createTutor, type EventTutor, type TutorDecision, type TutorRequest } from "./tutor.ts";
