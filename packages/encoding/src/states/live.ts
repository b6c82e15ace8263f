import type { CatalogItem, LearningEvent, Random, StepOutcome } from "@lp/core";
import { type RowScaler, rowScaler } from "../scaler.ts";
import { eventKinds, kindOfAction } from "./actions.ts";
import type { EventEncoding } from "./encoding.ts";
import { stateFeatures, writeFeatures } from "./features.ts";
import { Inventory } from "./inventory.ts";
import { itemAlternatives, skillAlternatives } from "./item-rule.ts";
import { deriveAction, writeMask } from "./masks.ts";
import {
  Assessment,
  isDecision,
  LearnerMemory,
  openSession,
  remember,
  startsSession,
} from "./memory.ts";
import { observationOf } from "./observation.ts";
import { ObservedStep } from "./walk.ts";

/** When and where a decision is to be made. */
export interface Occasion {
  /** Milliseconds since 1970, UTC. */
  time?: number;
  /** By default, the course of the learner's last event. */
  course?: string;
  /** The only items that may be served. Those that the encoder does not know are ignored. */
  allowed?: Iterable<string>;
  /** Narrows the course's items, or the allowed ones, as prerequisites do. */
  isOpen?: (item: string) => boolean;
}

/** An item, how to present it, and its probability given the action. */
export interface ItemChoice {
  item: string;
  eventType: string;
  probability: number;
}

/** A decision that is waiting to be made. It holds until the learner's memory next changes. */
export interface Situation {
  /** `[32]`, scaled. */
  state: Float32Array;
  /** `[actions]`: 1 where the action has an item. */
  mask: Uint8Array;
  /** Draws an item for `action` as the logged platform did; nothing if the action has none. */
  drawItem(action: number, random: Random): ItemChoice | undefined;
  /** Every item that `drawItem` can give for `action`. */
  items(action: number): ItemChoice[];
  /** Which of the twelve standard actions it would be to serve this item. */
  actionOf(choice: Pick<LearningEvent, "item" | "skills" | "eventType">): number;
}

/** Builds states one event at a time, equal to those that `encodeSessions` builds from a log. */
export class LiveEncoder {
  readonly encoding: EventEncoding;
  private readonly inventory: Inventory;
  private readonly scale: RowScaler;
  private readonly assessment = new Assessment();
  private readonly features = new Float64Array(stateFeatures.length);
  /** For each kind of event, the platform's usual word. */
  private readonly words: string[];

  /** With a `catalog`, only its items are served, including any that are newer than the encoding. */
  constructor(encoding: EventEncoding, catalog?: readonly CatalogItem[]) {
    this.inventory = new Inventory(encoding, catalog);
    this.encoding = this.inventory.encoding;
    this.scale = rowScaler(encoding.scaler);
    this.words = eventKinds.map(
      (kind) => encoding.eventTypes.find((type) => type.kind === kind)?.name || kind,
    );
  }

  /** Starts a memory from a learner's events, oldest first. */
  recall(history: readonly LearningEvent[] = []): LearnerMemory {
    const memory = new LearnerMemory(this.encoding);
    for (const event of history) this.observe(memory, event);
    return memory;
  }

  /** Adds the learner's next event. If a decision led to it, says what came of that. */
  observe(memory: LearnerMemory, event: LearningEvent): StepOutcome | undefined {
    const { encoding, assessment } = this;
    const observation = observationOf(this.inventory, event);
    if (startsSession(encoding, memory, observation.time, observation.course)) {
      openSession(encoding, memory, observation.time);
    }
    const decision = isDecision(memory, observation);
    remember(encoding, memory, observation, assessment);
    return decision ? new ObservedStep(encoding, observation, assessment) : undefined;
  }

  /** The state and the choices for a learner's next decision. Asking changes nothing. */
  situation(
    learner: LearnerMemory,
    { time = Number.NaN, course, allowed, isOpen }: Occasion = {},
  ): Situation {
    const { encoding, inventory, words } = this;
    let memory = learner;
    if (startsSession(encoding, learner, time, course || undefined)) {
      // The learner may never take the item up, so the session is opened on a copy.
      memory = Object.assign(new LearnerMemory(encoding), learner);
      openSession(encoding, memory, time);
    }
    const shelf = inventory.shelf(course || memory.course, allowed, isOpen);
    const mask = new Uint8Array(encoding.actions.length);
    writeMask(encoding, memory, shelf, mask, 0);
    writeFeatures(encoding, memory, this.features);
    const state = new Float32Array(stateFeatures.length);
    this.scale(this.features, 0, state, 0);
    const { itemRule } = encoding;
    const servable = (action: number): boolean =>
      mask[action] === 1 && encoding.actionSource !== "own";

    return {
      state,
      mask,
      drawItem(action: number, random: Random): ItemChoice | undefined {
        if (!servable(action)) return undefined;
        const skills = skillAlternatives(encoding, memory, shelf, action);
        const skillChances = skills.probabilities(itemRule.skill);
        const skill = random.categorical(skillChances);
        const items = itemAlternatives(encoding, memory, skills.options[skill], action);
        const itemChances = items.probabilities(itemRule.item);
        const item = random.categorical(itemChances);
        const probability = skillChances[skill] * itemChances[item];
        return {
          item: items.options[item].id,
          eventType: words[kindOfAction(action)],
          probability,
        };
      },
      items(action: number): ItemChoice[] {
        if (!servable(action)) return [];
        const skills = skillAlternatives(encoding, memory, shelf, action);
        return skills.probabilities(itemRule.skill).flatMap((skillChance, skill) => {
          const items = itemAlternatives(encoding, memory, skills.options[skill], action);
          return items.probabilities(itemRule.item).map((chance, item) => ({
            item: items.options[item].id,
            eventType: words[kindOfAction(action)],
            probability: skillChance * chance,
          }));
        });
      },
      actionOf: (choice): number =>
        deriveAction(memory, observationOf(inventory, { ...choice, learner: "" })),
    };
  }
}
