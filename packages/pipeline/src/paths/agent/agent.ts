import {
  buildCurriculum,
  type CandidateStatus,
  type Curriculum,
  coherence,
  describeLearner,
  explainItem,
  exposureIntensity,
  type Reason,
  Screening,
} from "@lp/candidates";
import type { LearningEvent, Prerequisite, Random } from "@lp/core";
import { type SignalScale, scaleSignal, signalNames } from "@lp/encoding";
import { ActorCritic, type SavedActorCritic } from "@lp/ppo";
import { learningLoad, type PathStep, pathReward, type Reward } from "@lp/rewards";
import { type tf, toTensor } from "@lp/tensor";
import { provenMastery } from "./evidence.ts";
import type { PathEncoder, PathMemory, PathRequest } from "./learner.ts";
import { type Offer, observeCandidates } from "./offer.ts";
import { pathScorer } from "./scorer.ts";
import { type AgentOptions, type AgentSettings, agentSettings } from "./settings.ts";
import { Stages } from "./stages.ts";

/** All of a {@link PathAgent} but its encoder, as plain data. */
export interface SavedAgent extends AgentSettings {
  prerequisites: readonly Prerequisite[];
  policy: SavedActorCritic;
}

/** Options of {@link PathAgent.create}. */
export interface NewAgent extends AgentOptions {
  prerequisites?: readonly Prerequisite[];
  /** Trained weights, or a seed for new ones. @defaultValue 1 */
  policy?: SavedActorCritic | number;
  onNotice?: (message: string) => void;
}

/** One learner's next item, and what it was chosen from. */
export interface PathChoice {
  status: CandidateStatus;
  /** The chosen item's number in the curriculum; −1 where the status is `blocked`. */
  item: number;
  /** The probability with which it was chosen. */
  propensity: number;
  /** The policy's probability for each of `offer.items`. */
  probabilities: Float64Array;
  offer: Offer;
}

const ratingSignal = signalNames.indexOf("rating");
const timeSignal = signalNames.indexOf("timeOnTask");

/** Chooses learners' next items: a frozen encoder's state, Table 3's candidates and a PPO policy. */
export class PathAgent {
  readonly policy: ActorCritic;
  readonly reward: Reward<PathStep>;
  private readonly stages: Stages;

  private constructor(
    readonly encoder: PathEncoder,
    readonly curriculum: Curriculum,
    readonly settings: AgentSettings,
    private readonly prerequisites: readonly Prerequisite[],
    private readonly scale: SignalScale,
    private readonly embeddings: tf.Tensor,
    start: SavedActorCritic | number,
  ) {
    this.reward = pathReward(settings.reward);
    this.stages = new Stages(curriculum, settings.rules, {
      opensAfter: prerequisites.length > 0 ? [] : settings.opensAfter,
      offered: settings.offered,
    });
    const scorer = pathScorer(embeddings, encoder.architecture.stateSize, settings.rules.limit);
    this.policy = new ActorCritic(scorer, start);
  }

  /**
   * A new agent or, given the result of {@link PathAgent.export}, a trained one. No weight belongs
   * to any one item, so after `encoder.addItems` the same saved agent can offer the new ones.
   */
  static async create(encoder: PathEncoder, options: NewAgent = {}): Promise<PathAgent> {
    const { prerequisites = [], policy = 1, onNotice } = options;
    const settings = agentSettings(options);
    const offered = settings.offered && new Set(settings.offered);
    // A retired item teaches nobody, so a prerequisite that only it covers must not lock for ever.
    const catalog = encoder
      .catalog()
      .map((item) => (offered?.has(item.id) === false ? { ...item, skills: [] } : item));
    const { skills } = encoder.knowledge;
    const curriculum = buildCurriculum(catalog, prerequisites, { skills, onNotice });
    const { scale } = (await encoder.export()).vocabulary;
    const shape = [catalog.length, encoder.architecture.resourceSize];
    const embeddings = toTensor({ values: await encoder.embed(), shape });
    try {
      return new PathAgent(encoder, curriculum, settings, prerequisites, scale, embeddings, policy);
    } catch (error) {
      embeddings.dispose();
      throw error;
    }
  }

  /** Starts a memory from a learner's events, oldest first. */
  recall(history: readonly LearningEvent[] = [], request: PathRequest = {}): PathMemory {
    const learner = { memory: this.encoder.recall(), previous: -1, errorsInRow: 0 };
    for (const event of history) this.observe(learner, event);
    return this.aim(learner, request);
  }

  /** The same memory, not a copy, with this goal, these allowed items and this time. */
  aim(learner: PathMemory, { time, ...request }: PathRequest): PathMemory {
    const { goal, allowed } = describeLearner(this.curriculum, request);
    return Object.assign(learner, { goal, allowed, time });
  }

  /** Adds the learner's next event to their memory, and describes it for `reward`. */
  observe(learner: PathMemory, event: LearningEvent): PathStep {
    const { curriculum, encoder, scale } = this;
    const item = curriculum.itemNumbers.get(event.item) ?? -1;
    const exposures = learner.memory.knowledge.exposures.get(item) ?? 0;
    const linked = item < 0 ? 0 : coherence(curriculum, learner.previous, item);
    const { learned, mastery } = encoder.observe(learner.memory, event);
    if (event.outcome !== undefined)
      learner.errorsInRow = event.outcome < 0.5 ? learner.errorsInRow + 1 : 0;
    learner.previous = item;
    learner.time = undefined;
    const rating = scaleSignal(scale, ratingSignal, event.rating);
    return {
      gain: learned,
      mastery,
      difficulty: curriculum.difficulty[item] ?? 0.5,
      coherence: linked,
      completed: event.completed,
      rating: Number.isNaN(rating) ? undefined : rating,
      load: learningLoad({
        timeOnTask: scaleSignal(scale, timeSignal, event.timeOnTask),
        usualTime: scale.mean[timeSignal] || 1,
        errorsInRow: learner.errorsInRow,
      }),
      exposure: exposureIntensity(exposures),
    };
  }

  /** Each learner's candidates, and what the policy reads of them. */
  async offer(learners: readonly PathMemory[]): Promise<Offer[]> {
    const { encoder, curriculum } = this;
    const encoded = await encoder.encode(
      learners.map(({ memory }) => memory),
      learners.map(({ time }) => time),
    );
    const { stateSize } = encoder.architecture;
    const skills = encoded.mastery.length / learners.length;
    const course = { encoder, curriculum, rules: this.settings.rules };
    return learners.map((learner, row) => {
      const { goal, allowed, memory } = learner;
      const { knowledge, observations } = memory;
      const state = encoded.state.subarray(row * stateSize, (row + 1) * stateSize);
      const estimates = encoded.mastery.subarray(row * skills, (row + 1) * skills);
      const mastery = provenMastery(curriculum, course.rules, knowledge, estimates);
      const known = { mastery, exposures: knowledge.exposures, goal, allowed };
      const selection = this.stages.select(known, observations.count);
      const observation = observeCandidates(course, learner, selection, state);
      return { ...selection, estimates, observation };
    });
  }

  /** Samples each learner's next item by eq. 19 or, without `random`, takes the most probable. */
  async choose(learners: readonly PathMemory[], random?: Random): Promise<PathChoice[]> {
    const offers = await this.offer(learners);
    const decisions = await this.policy.decide(
      offers.map(({ observation }) => observation),
      random,
    );
    return offers.map((offer, row) => {
      const { action, propensity, probabilities } = decisions[row];
      const own = probabilities.subarray(0, offer.items.length);
      return {
        status: offer.status,
        item: offer.items[action] ?? -1,
        propensity,
        probabilities: own,
        offer,
      };
    });
  }

  /** Why each of `items` is or is not in `offer`. Ask before the learner's next event is observed. */
  explain(offer: Offer, items: Iterable<number> = offer.items): Reason[] {
    const screening = new Screening(this.curriculum, offer.learner, this.settings.rules);
    return Array.from(items, (item) =>
      explainItem(screening, item, offer.items.includes(item), offer.estimates),
    );
  }

  /** All but the encoder, as plain data for {@link PathAgent.create}. */
  async export(): Promise<SavedAgent> {
    return {
      ...this.settings,
      prerequisites: this.prerequisites,
      policy: await this.policy.export(),
    };
  }

  /** Frees the policy, and leaves the encoder. */
  dispose(): void {
    this.policy.dispose();
    this.embeddings.dispose();
  }
}
