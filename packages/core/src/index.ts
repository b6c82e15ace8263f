export { argmax, dot, mean, sigmoid, sum } from "./arithmetic.ts";
export type { CatalogItem, Prerequisite } from "./catalog.ts";
export { type Columns, type TextColumn, textColumn } from "./columns.ts";
export type { DecisionColumns, DecisionLog, Matrix } from "./decisions.ts";
export type { Environment, StepResult } from "./environment.ts";
export {
  DivergenceError,
  isLpError,
  LogError,
  type LogPlace,
  LpError,
  ModelError,
  OptionError,
} from "./errors.ts";
export { type EventColumns, type LearningEvent, skillSeparator } from "./events.ts";
export { hashFraction, hashText } from "./hash.ts";
export { checkNumber, type NumberRule, withDefaults } from "./options.ts";
export { createPause, type Pause } from "./pause.ts";
export type { Choice, Policy, StateBatch, Tutor } from "./policy.ts";
export type { JobOptions, Progress } from "./progress.ts";
export { Random } from "./random.ts";
export { selectEpisodes, statesOf } from "./select.ts";
export type { StepOutcome } from "./step.ts";
export { percent } from "./wording.ts";
