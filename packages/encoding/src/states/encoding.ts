import type { Scaler } from "../scaler.ts";
import type { AbilityParameters } from "./ability.ts";
import type { EventKind } from "./actions.ts";

/** All that was fitted to turn events into states and actions. Plain JSON, with no learner in it. */
export interface EventEncoding {
  /** `null` for a log with no timestamps, which is cut into sessions by length. */
  sessionGapMinutes: number | null;
  actions: string[];
  /** For each action, whether the log showed it. The others are always masked. */
  logged: boolean[];
  /**
   * `derived` from the items; `logged` under the twelve standard names; or the platform's `own`,
   * which have no masks by state and no item rule.
   */
  actionSource: "derived" | "logged" | "own";
  items: EncodedItem[];
  skills: EncodedSkill[];
  eventTypes: EncodedEventType[];
  /** Time on task is capped at the 99th percentile of its content type. */
  timeCaps: { contentType: string; seconds: number }[];
  difficulty: DifficultyScale;
  ability: AbilityParameters;
  /** Whether the training learners' answers clearly improve, on a skill or in general. */
  showsLearning: boolean;
  /** The share of steps after which a learner went on. */
  continuation: number;
  scaler: Scaler;
  itemRule: ItemRule;
}

export interface EncodedItem {
  id: string;
  skills: string[];
  type?: string;
  /** In logits: an average new learner who cannot guess gets an item of difficulty 0 half right. */
  difficulty: number;
  /** How the item can be presented. */
  kinds: EventKind[];
  /** The courses that it was seen in. With none, it suits any. */
  courses: string[];
  /** How often it was shown. */
  count: number;
  /** Lower for items that learners usually meet sooner. */
  order: number;
}

export interface EncodedSkill {
  id: string;
  /** What the skill adds to the difficulty of its items. */
  difficulty: number;
  order: number;
}

export interface EncodedEventType {
  name: string;
  kind: EventKind;
  /** These two stand in for missing values. */
  meanOutcome: number;
  medianSeconds: number;
}

/** Gives a difficulty to an item with no answers, and a level to any difficulty. */
export interface DifficultyScale {
  mean: number;
  /** Logits for each unit by which the catalog's difficulty exceeds `catalogMean`. */
  catalogSlope: number;
  catalogMean: number;
  levelWidth: number;
}

/** The weights of two choices: of a skill, and of an item within it. One table for each trait. */
interface ItemRule {
  skill: number[][];
  item: number[][];
}

/** The order of an item or a skill that no training learner met: after all the others. */
export const lastOrder = 99;
