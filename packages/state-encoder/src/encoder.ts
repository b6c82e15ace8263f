import type { CatalogItem, LearningEvent } from "@lp/core";
import { type EventLog, type SignalName, signalNames } from "@lp/encoding";
import { Parameters } from "@lp/tensor";
import {
  type Block,
  type EventBlocks,
  emptyEvents,
  emptyResources,
  type ResourceBlocks,
  writeEvent,
  writeResource,
} from "./blocks.ts";
import type { Forecast } from "./knowledge/belief.ts";
import { fitKnowledge, type KnowledgeOptions, type SavedKnowledge } from "./knowledge/fit.ts";
import { KnowledgeModel, type Observed } from "./knowledge/model.ts";
import { copyMemory, type Memory, newMemory } from "./memory.ts";
import { embedResources, type Network, parameterSpecs, transition } from "./network.ts";
import { predictLog } from "./predict.ts";
import { prepareExamples } from "./prepare.ts";
import { compileGroups, type Program } from "./program.ts";
import { Reader } from "./reader.ts";
import { type Architecture, architectureOf, type Training, trainingOf } from "./settings.ts";
import { resourceInput, takeStep, type Vocabulary } from "./steps.ts";
import { type TrainingPoint, trainNetwork } from "./train.ts";
import { fitVocabulary } from "./vocabulary.ts";

/** The options of {@link StateEncoder.fit}. */
export interface EncoderOptions extends KnowledgeOptions, Partial<Architecture>, Partial<Training> {
  /** The weights ω of eq. 2. */
  confidence?: Partial<Record<SignalName, number>>;
}

/** A trained encoder, as plain data. It holds nothing about any one learner. */
export interface SavedEncoder {
  architecture: Architecture;
  vocabulary: Vocabulary;
  knowledge: SavedKnowledge;
  weights: Float32Array;
  curve: TrainingPoint[];
}

/** A catalog item with what the log showed of it, all from 0 to 1. */
export interface DescribedItem extends CatalogItem {
  /** The mastery at which it teaches most. */
  difficulty: number;
  rating?: number;
  completionRate?: number;
}

/**
 * The learner state of Xu & Yin (doi:10.65102/is20261005): fusion, a GRU and attention over the
 * latest events, on top of a {@link KnowledgeModel} that carries mastery beyond them.
 */
export class StateEncoder {
  readonly architecture: Architecture;
  /** How training went. */
  readonly curve: readonly TrainingPoint[];
  private model: KnowledgeModel;
  private readonly network: Network;
  private readonly reader: Reader;
  private readonly leap: Program<[EventBlocks, { state: Block }], "state">;

  /** Loads what {@link StateEncoder.export} gave, on the backend in use. */
  constructor({ architecture, vocabulary, knowledge, weights, curve }: SavedEncoder) {
    const parameters = new Parameters(parameterSpecs(architecture, vocabulary), weights);
    this.architecture = architecture;
    this.curve = curve;
    this.model = new KnowledgeModel(knowledge);
    this.network = { architecture, vocabulary, parameters };
    this.reader = new Reader(this.network);
    this.leap = compileGroups<[EventBlocks, { state: Block }], "state">((events, { state }) => {
      const tensors = parameters.tensors();
      return {
        state: transition(tensors, state, embedResources(tensors, events), events.feedback),
      };
    });
  }

  /** Fits the knowledge model, then trains the network to improve on its predictions. */
  static async fit(log: EventLog, options: EncoderOptions = {}): Promise<StateEncoder> {
    const [architecture, training] = [architectureOf(options), trainingOf(options)];
    const { saved: knowledge, replay } = fitKnowledge(log, options);
    const model = new KnowledgeModel(knowledge);
    const vocabulary = fitVocabulary(log, model, options.confidence);
    const parameters = new Parameters(parameterSpecs(architecture, vocabulary), training.seed);
    try {
      let curve: TrainingPoint[] = [];
      if (training.maxSteps + training.transitionSteps > 0) {
        const network = { architecture, vocabulary, parameters };
        const examples = prepareExamples(replay, model, network, training);
        curve = await trainNetwork(network, examples, training, options);
      }
      const weights = await parameters.export();
      return new StateEncoder({ architecture, vocabulary, knowledge, weights, curve });
    } finally {
      parameters.dispose();
    }
  }

  /** The model underneath. Its methods take `memory.knowledge`, and need no tensors. */
  get knowledge(): KnowledgeModel {
    return this.model;
  }

  /** Every item, in the order of item numbers. */
  catalog(): DescribedItem[] {
    const { model } = this;
    const { scale, signalMeans } = this.network.vocabulary;
    return model.resources.map((resource, item) => {
      const mean = (name: SignalName): number | undefined => {
        const signal = signalNames.indexOf(name);
        return scale.mean[signal] > 0 ? (signalMeans[item] ?? scale.mean)[signal] : undefined;
      };
      return {
        id: resource.id,
        title: resource.title,
        type: model.saved.types[resource.type],
        skills: resource.skills.map((skill) => model.skills[skill]),
        difficulty: model.level(resource),
        rating: mean("rating"),
        completionRate: mean("completed"),
      };
    });
  }

  /** Learns of items that came after training, from their features. Memories stay valid. */
  addItems(items: readonly CatalogItem[]): void {
    this.model = this.model.withItems(items);
  }

  /** Starts a memory from a learner's events, oldest first. */
  recall(history: readonly LearningEvent[] = []): Memory {
    const memory = newMemory(this.model, this.architecture.window);
    for (const event of history) this.observe(memory, event);
    return memory;
  }

  /** Adds the learner's next event. The network reads it at the next {@link StateEncoder.encode}. */
  observe(memory: Memory, event: LearningEvent): Observed {
    const { step, observed } = takeStep(this.model, this.network.vocabulary, memory, event);
    memory.pending.push(step);
    return observed;
  }

  /** What the item with this number is expected to do for the learner, by the knowledge model. */
  forecast(memory: Memory, item: number, time?: number): Forecast {
    return this.model.forecast(memory.knowledge, item, time);
  }

  /**
   * Each learner's `state` `[learners, stateSize]` (eqs. 12 and 22) and `mastery`
   * `[learners, skills]` (eq. 13), at their time in milliseconds or else at their last event.
   */
  async encode(
    memories: readonly Memory[],
    times: readonly (number | undefined)[] = [],
  ): Promise<{ state: Float32Array; mastery: Float32Array }> {
    await this.reader.catchUp(memories);
    const [{ stateSize }, skills] = [this.architecture, this.model.skills.length];
    const state = new Float32Array(memories.length * stateSize);
    const mastery = new Float32Array(memories.length * skills);
    memories.forEach((memory, row) => {
      state.set(memory.state, row * stateSize);
      mastery.set(this.model.mastery(memory.knowledge, times[row], memory.shift), row * skills);
    });
    return { state, mastery };
  }

  /** Eq. 5 for every item: `[items, resourceSize]`. */
  async embed(): Promise<Float32Array> {
    const { vocabulary, parameters } = this.network;
    const { resources } = this.model;
    const blocks = emptyResources(vocabulary, [resources.length]);
    resources.forEach((resource, item) => {
      writeResource(blocks, item, resourceInput(vocabulary, resource, item));
    });
    const program = compileGroups<[ResourceBlocks], "embeddings">((inputs) => ({
      embeddings: embedResources(parameters.tensors(), inputs),
    }));
    try {
      return (await program.read(blocks)).embeddings;
    } finally {
      program.dispose();
    }
  }

  /**
   * The learner as they are expected to be after an item, for rolling a path forward: mastery gains
   * what the item teaches, and the state moves by eq. 8. It is a guess, so give it no real events.
   */
  async anticipate(memory: Memory, item: number, time?: number): Promise<Memory> {
    await this.reader.catchUp([memory]);
    const { vocabulary } = this.network;
    const event = { learner: "", item: this.model.resources[item].id, time };
    const events = emptyEvents(vocabulary, [1]);
    writeEvent(events, 0, takeStep(this.model, vocabulary, copyMemory(memory), event).step);
    const next = copyMemory(memory);
    this.model.anticipate(next.knowledge, item, time);
    const state = { values: memory.state, shape: [1, memory.state.length] };
    return { ...next, ...(await this.leap.read(events, { state })) };
  }

  /** For each row of `log`, the expected outcome given that learner's earlier rows; `NaN` if unassessed. */
  predict(log: EventLog): Promise<Float32Array> {
    return predictLog(this.network, this.model, log);
  }

  async export(): Promise<SavedEncoder> {
    const { architecture, vocabulary, parameters } = this.network;
    const weights = await parameters.export();
    return {
      architecture,
      vocabulary,
      knowledge: this.model.saved,
      weights,
      curve: [...this.curve],
    };
  }

  dispose(): void {
    for (const owner of [this.reader, this.leap, this.network.parameters]) owner.dispose();
  }
}
