import type { CandidateStatus, Curriculum } from "@lp/candidates";
import {
  type CatalogItem,
  type Choice,
  checkNumber,
  type LearningEvent,
  LpError,
  type Random,
  type Tutor,
} from "@lp/core";
import type { Diagnostics, OnlineOptions } from "@lp/ppo";
import type { PathPlan } from "@lp/report";
import { type SavedEncoder, StateEncoder } from "@lp/state-encoder";
import {
  type LoggedPath,
  PathAgent,
  type PathMemory,
  type PathRequest,
  type SavedAgent,
  updateAgent,
} from "./agent/index.ts";
import { planPath } from "./plan.ts";
import type { PathSettings } from "./settings.ts";
import type { PathVerdict } from "./verdict.ts";

/** A whole path policy, as plain data for `saveModel`. It holds no learner identifiers. */
export interface PathModel {
  kind: "paths";
  encoder: SavedEncoder;
  agent: SavedAgent;
  config: PathSettings;
  /** Against the policy that wrote the training log. */
  verdict: PathVerdict["verdict"];
}

/** What to do next, and how it was chosen. */
export interface PathDecision {
  status: CandidateStatus;
  /** Left out where the status is `blocked`. */
  chosen?: { item: string; propensity: number; reasons: string[] };
  /** The whole distribution that it was drawn from. */
  candidates: { item: string; probability: number }[];
  /** What the rules acted on, in the order of `curriculum.graph.skills`. Unproven skills are capped. */
  mastery: ArrayLike<number>;
}

/** A trained path policy, ready to serve. Choose a backend first. */
export class PathTutor implements Tutor<PathMemory> {
  private constructor(
    private readonly model: PathModel,
    private readonly encoder: StateEncoder,
    readonly agent: PathAgent,
  ) {}

  /**
   * With `catalog`, its items are the ones on offer, in place of training's. Those that training
   * never saw are described by their skills, type and difficulty.
   */
  static async load(
    model: PathModel,
    { catalog = [] }: { catalog?: readonly CatalogItem[] } = {},
  ): Promise<PathTutor> {
    const encoder = new StateEncoder(model.encoder);
    try {
      encoder.addItems(catalog);
      const offered = catalog.length > 0 ? catalog.map(({ id }) => id) : model.agent.offered;
      return new PathTutor(
        model,
        encoder,
        await PathAgent.create(encoder, { ...model.agent, offered }),
      );
    } catch (error) {
      encoder.dispose();
      throw error;
    }
  }

  /** The items and skills, indexed. */
  get curriculum(): Curriculum {
    return this.agent.curriculum;
  }

  /** Starts a memory from a learner's events, oldest first. */
  recall(history: readonly LearningEvent[] = []): PathMemory {
    return this.agent.recall(history);
  }

  /** Adds the learner's next event to their memory. */
  observe(memory: PathMemory, event: LearningEvent): void {
    this.agent.observe(memory, event);
  }

  /** Draws each learner's next item or, without `random`, takes the most probable. */
  async decide(
    requests: readonly (PathRequest & { memory: PathMemory })[],
    random?: Random,
  ): Promise<PathDecision[]> {
    const { agent, curriculum } = this;
    const choices = await agent.choose(
      requests.map((request) => this.aimed(request.memory, request)),
      random,
    );
    return choices.map(({ status, item, propensity, probabilities, offer }) => ({
      status,
      chosen:
        item < 0
          ? undefined
          : {
              item: curriculum.items[item].id,
              propensity,
              reasons: agent.explain(offer, [item]).map(({ text }) => text),
            },
      candidates: offer.items.map((candidate, at) => ({
        item: curriculum.items[candidate].id,
        probability: probabilities[at],
      })),
      mastery: offer.learner.mastery,
    }));
  }

  /** Draws an item for each learner, as a simulator asks of any tutor. */
  async choose(
    memories: readonly PathMemory[],
    times: readonly number[],
    random: Random,
  ): Promise<Choice[]> {
    const choices = await this.agent.choose(
      memories.map((memory, at) => this.aimed(memory, { time: times[at] })),
      random,
    );
    return choices.map(({ item }) => {
      if (item >= 0) return { item: this.curriculum.items[item].id };
      throw new LpError(
        "Every item is locked. Add an item that teaches a skill with no prerequisites.",
      );
    });
  }

  /** The learner's next `steps` (10) toward a goal. `memory` is left as it is. */
  async plan(
    memory: PathMemory,
    { steps = 10, ...request }: PathRequest & { steps?: number } = {},
  ): Promise<PathPlan> {
    checkNumber("steps", steps, { min: 0, max: 1000, integer: true });
    return planPath(this.agent, this.encoder, this.aimed(memory, request), steps);
  }

  /** Eq. 23: a new model, yet to be judged, from paths that were served. This one does not change. */
  async update(
    paths: readonly LoggedPath[],
    options: Omit<OnlineOptions, "gamma" | "deployed"> = {},
  ): Promise<{ model: PathModel; diagnostics: Diagnostics }> {
    const { lambda = this.model.config.ppo.lambda } = options;
    const candidate = await PathAgent.create(this.encoder, await this.agent.export());
    try {
      const diagnostics = await updateAgent(candidate, paths, { ...options, lambda });
      return {
        model: { ...this.model, agent: await candidate.export(), verdict: "inconclusive" },
        diagnostics,
      };
    } finally {
      candidate.dispose();
    }
  }

  /** Frees the weights. */
  dispose(): void {
    this.agent.dispose();
    this.encoder.dispose();
  }

  /** A request holds for one call, so it goes on a view of the memory. */
  private aimed(memory: PathMemory, { goal, allowed, time }: PathRequest): PathMemory {
    return this.agent.aim({ ...memory }, { goal, allowed, time });
  }
}
