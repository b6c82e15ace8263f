import { checkNumber, type LearningEvent, OptionError, type StepResult } from "@lp/core";
import type { BatchedEnvironment } from "@lp/ppo";
import type { PathAgent } from "./agent.ts";
import { copyPathMemory, type PathMemory, type PathRequest } from "./learner.ts";
import type { Offer, PathObservation } from "./offer.ts";

/** Someone to practise on: a simulator's learner, or one drawn from a model fitted to a log. */
export interface PathLearner {
  respond(choice: { item: string }): LearningEvent;
  /** Whether they have stopped, after their latest response. */
  readonly left: boolean;
  /** Eq. 16 for their latest response, to reward in place of the encoder's estimate. */
  readonly gain?: number;
}

/** A point in one learner's life from which paths can be tried, any number of times. */
export interface PathStart extends PathRequest {
  history: readonly LearningEvent[];
  /** That learner, with the luck of `seed`. `memory` is the agent's own, and must not be changed. */
  learner(seed: number, memory: PathMemory): PathLearner;
}

interface Opening {
  memory: PathMemory;
  offer: Offer;
}

interface Path extends Opening {
  learner: PathLearner;
  steps: number;
}

/** The encoder reads many histories together far faster than one at a time. */
const readTogether = 128;

/**
 * The decision process of eq. 7. A path ends when the learner leaves or the goal is met, and is
 * cut off after `pathLength` items. Seed n begins at start number n, modulo their count.
 */
export class PathEnvironment implements BatchedEnvironment<PathObservation> {
  readonly size: number;
  private readonly pathLength: number;
  private readonly paths: Path[] = [];
  private readonly openings: Opening[] = [];

  constructor(
    private readonly agent: PathAgent,
    private readonly starts: readonly PathStart[],
    { size = 64, pathLength = 30 }: { size?: number; pathLength?: number } = {},
  ) {
    if (starts.length === 0)
      throw new OptionError("There is no learner to train on. Give at least one start.");
    this.size = size;
    this.pathLength = checkNumber("pathLength", pathLength, { integer: true, min: 1 });
  }

  async reset(slots: readonly number[], seeds: readonly number[]): Promise<PathObservation[]> {
    const numbers = seeds.map((seed) => seed % this.starts.length);
    for (const number of numbers) if (!this.openings[number]) await this.open(number);
    return slots.map((slot, at) => {
      const { memory: original, offer } = this.openings[numbers[at]];
      const memory = copyPathMemory(original);
      const learner = this.starts[numbers[at]].learner(seeds[at], memory);
      this.paths[slot] = { learner, memory, offer, steps: 0 };
      return offer.observation;
    });
  }

  /** Reads this start's history and its neighbours', once: they are often longer than any path. */
  private async open(number: number): Promise<void> {
    const first = number - (number % readTogether);
    const memories = this.starts
      .slice(first, first + readTogether)
      .map((start) => this.agent.recall(start.history, start));
    for (const [at, offer] of (await this.agent.offer(memories)).entries()) {
      this.openings[first + at] = { memory: memories[at], offer };
    }
  }

  async step(
    slots: readonly number[],
    actions: readonly number[],
  ): Promise<StepResult<PathObservation>[]> {
    const { agent } = this;
    const { gamma } = agent.settings;
    const paths = slots.map((slot) => this.paths[slot]);
    const steps = paths.map(({ learner, memory, offer }, at) => {
      const { id } = agent.curriculum.items[offer.items[actions[at]]];
      const step = agent.observe(memory, learner.respond({ item: id }));
      step.gain = learner.gain ?? step.gain;
      return step;
    });
    const offers = await agent.offer(paths.map(({ memory }) => memory));
    return paths.map((path, at) => {
      path.offer = offers[at];
      const met = path.offer.status === "complete";
      // A cut-off path is valued as if it went on, so finishing saves every discounted step.
      if (met) steps[at].stepsSaved = gamma / (1 - gamma);
      return {
        observation: path.offer.observation,
        reward: agent.reward.total(steps[at]),
        terminated: met || path.learner.left,
        truncated: ++path.steps >= this.pathLength,
      };
    });
  }
}
