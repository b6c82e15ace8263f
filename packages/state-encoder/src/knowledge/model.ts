import { type CatalogItem, checkNumber, type LearningEvent, sigmoid } from "@lp/core";
import type { EventLog } from "@lp/encoding";
import { copyEntries } from "../copy.ts";
import { describe, type Resource, skillNumbering } from "../resources.ts";
import {
  type Belief,
  type Forecast,
  forecastOf,
  masteryLogit,
  newBelief,
  outlook,
  practise,
} from "./belief.ts";
import { expectedDifficulty } from "./difficulty.ts";
import type { Dynamics } from "./dynamics.ts";
import { fitKnowledge, type KnowledgeOptions, type SavedKnowledge } from "./fit.ts";

/** What is carried about one learner beyond the window. Plain data. */
export interface Knowledge extends Belief {
  /** How often each item was met, by its number. */
  exposures: Map<number, number>;
  /** When the latest event happened; `NaN` if no time is known. */
  time: number;
}

/** A {@link Forecast}, with what came of it. */
export interface Observed extends Forecast {
  /** Eq. 16: the change in the mean mastery of the item's skills, evidence included. */
  gain: number;
}

/**
 * A learner model with few parameters: a Bayesian filter over ability and skill levels, with
 * learning and forgetting. It reads outcomes, and draws no conclusion from which item was chosen,
 * so it still holds under a new way of choosing. Mastery is the probability of a right answer to a
 * typical new item of the skill.
 */
export class KnowledgeModel {
  readonly dynamics: Dynamics;
  readonly resources: readonly Resource[];
  readonly skills: readonly string[];
  readonly prerequisites: readonly (readonly number[])[];
  readonly skillDifficulty: readonly number[];
  private readonly itemNumbers: Map<string, number>;
  private readonly skillNumbers: Map<string, number>;

  constructor(readonly saved: SavedKnowledge) {
    this.dynamics = saved.dynamics;
    this.resources = saved.resources;
    this.skills = saved.skills;
    this.prerequisites = saved.prerequisites;
    this.skillDifficulty = saved.skillDifficulty;
    this.itemNumbers = new Map(saved.resources.map(({ id }, item) => [id, item]));
    this.skillNumbers = new Map(saved.skills.map((name, skill) => [name, skill]));
  }

  static fit(log: EventLog, options?: KnowledgeOptions): KnowledgeModel {
    return new KnowledgeModel(fitKnowledge(log, options).saved);
  }

  /**
   * A model that also knows `items`, from their skills, types and stated difficulties. Known items
   * and skills keep their numbers, so what was learned of each learner still applies.
   */
  withItems(items: readonly CatalogItem[]): KnowledgeModel {
    const { resources, skills, prerequisites, difficultyPrior } = this.saved;
    const table = { ...this.saved, skills: [...skills], prerequisites: [...prerequisites] };
    const numberOf = skillNumbering(table);
    const added = [...new Map(items.map((item) => [item.id, item])).values()]
      .filter(({ id }) => !this.itemNumbers.has(id))
      .map((item) => this.describeNew(item, numberOf));
    return new KnowledgeModel({
      ...table,
      resources: [...resources, ...added],
      skillDifficulty: table.skills.map(
        (_, at) => this.skillDifficulty[at] ?? difficultyPrior.mean,
      ),
    });
  }

  /** The same course under other dynamics, such as one of `saved.plausible`. */
  withDynamics(dynamics: Dynamics): KnowledgeModel {
    return new KnowledgeModel({ ...this.saved, dynamics });
  }

  /** The item's place in `resources`, or −1. */
  itemNumber(id: string): number {
    return this.itemNumbers.get(id) ?? -1;
  }

  /** The resource that `event` concerns. One that is unknown is described by the event alone. */
  resourceOf(event: LearningEvent): Resource {
    const known = this.itemNumbers.get(event.item);
    if (known !== undefined) return this.resources[known];
    const item = { id: event.item, skills: event.skills ?? [], type: event.eventType };
    return this.describeNew(item, (skill) => this.skillNumbers.get(skill) ?? -1);
  }

  /**
   * The mastery at which an item teaches most, from 0 to 1. This is the ρ of eqs. 6, 15 and 17,
   * which compare it with mastery.
   */
  level({ skills, difficulty }: Resource): number {
    const typical = skills.reduce((sum, skill) => sum + this.skillDifficulty[skill], 0);
    return sigmoid(difficulty - typical / (skills.length || 1) + this.dynamics.edge);
  }

  /** What is known of a learner with these events, oldest first. */
  recall(history: readonly LearningEvent[] = []): Knowledge {
    const { ability, abilityVariance, skills } = newBelief(this.dynamics);
    const knowledge = { ability, abilityVariance, skills, exposures: new Map(), time: Number.NaN };
    for (const event of history) this.observe(knowledge, event);
    return knowledge;
  }

  /** Takes in the learner's next event. */
  observe(knowledge: Knowledge, event: LearningEvent, resource = this.resourceOf(event)): Observed {
    const { outcome, time = knowledge.time } = event;
    if (outcome !== undefined) checkNumber("outcome", outcome, { min: 0, max: 1 });
    if (event.time !== undefined) checkNumber("time", event.time);
    const item = this.itemNumber(event.item);
    const repeats = knowledge.exposures.get(item) ?? 0;
    const expected = outlook(this, knowledge, resource, repeats, time);
    const { skills } = resource;
    const { success, mastery, learned } = forecastOf(this, knowledge, skills, expected, time);
    practise(this.dynamics, knowledge, skills, expected, outcome ?? Number.NaN, time);
    if (item >= 0) knowledge.exposures.set(item, repeats + 1);
    if (time > knowledge.time || Number.isNaN(knowledge.time)) knowledge.time = time;
    return { success, mastery, learned, gain: this.meanMastery(knowledge, skills, time) - mastery };
  }

  /** What the resource with this number is expected to do for the learner at `time`. */
  forecast(knowledge: Knowledge, item: number, time = knowledge.time): Forecast {
    const resource = this.resources[item];
    const repeats = knowledge.exposures.get(item) ?? 0;
    const expected = outlook(this, knowledge, resource, repeats, time);
    return forecastOf(this, knowledge, resource.skills, expected, time);
  }

  /** Adds what an item is expected to teach, as if it were answered just as forecast. */
  anticipate(knowledge: Knowledge, item: number, time = knowledge.time): void {
    const { skills } = this.resources[item];
    const repeats = knowledge.exposures.get(item) ?? 0;
    const expected = outlook(this, knowledge, this.resources[item], repeats, time);
    // Neither evidence nor drift moves the expected mastery, so both are left out.
    const steady = { ...this.dynamics, abilityDrift: 0, skillDrift: 0 };
    practise(steady, knowledge, skills, { ...expected, shrink: 0 }, sigmoid(expected.logit), time);
    knowledge.exposures.set(item, repeats + 1);
    knowledge.time = time;
  }

  /** `[skills]`: the learner's mastery at `time`, with `shift` added to its logits. */
  mastery(knowledge: Knowledge, time = knowledge.time, shift?: ArrayLike<number>): Float32Array {
    const mastery = new Float32Array(this.skills.length);
    for (let skill = 0; skill < mastery.length; skill++) {
      const extra = shift && skill < shift.length ? shift[skill] : 0;
      mastery[skill] = sigmoid(masteryLogit(this, knowledge, skill, time) + extra);
    }
    return mastery;
  }

  private meanMastery(belief: Belief, skills: readonly number[], time: number): number {
    let sum = 0;
    for (const skill of skills) sum += sigmoid(masteryLogit(this, belief, skill, time));
    return skills.length > 0 ? sum / skills.length : 0.5;
  }

  private describeNew(item: CatalogItem, numberOf: (skill: string) => number): Resource {
    const { types, difficultyPrior: prior } = this.saved;
    const resource = describe(item, types, numberOf);
    return {
      ...resource,
      difficulty: expectedDifficulty(prior, resource),
      variance: prior.variance,
    };
  }
}

/** A copy that can take other events, leaving `knowledge` as it is. */
export function copyKnowledge(knowledge: Knowledge): Knowledge {
  return {
    ...knowledge,
    skills: copyEntries(knowledge.skills),
    exposures: new Map(knowledge.exposures),
  };
}
