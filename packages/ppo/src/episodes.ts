import { checkNumber, LpError, type Random, type StepResult } from "@lp/core";
import { type BatchedEnvironment, batched, type Environments } from "./environments.ts";
import { type Observation, offersAction } from "./observations.ts";
import type { Scorer } from "./scorer.ts";
import { positiveInteger } from "./settings.ts";

/** An episode so far. Its seed and actions are enough to play it again. */
export interface Episode {
  seed: number;
  actions: number[];
  total: number;
}

const mostEmptyStarts = 1000;

/**
 * Keeps an episode going in every slot. A state in which no action is allowed ends its episode,
 * so that a masked action is never taken.
 */
export class Episodes {
  /** What each slot sees now. */
  readonly observations: Observation[] = [];
  readonly running: Episode[] = [];
  /** Episodes that have ended, for the caller to take. */
  readonly finished: Episode[] = [];
  readonly slots: readonly number[];
  private readonly environment: BatchedEnvironment;

  constructor(
    environments: Environments,
    private readonly scorer: Scorer,
    private readonly random: Random,
  ) {
    this.environment = batched(environments);
    const size = checkNumber("The number of environments", this.environment.size, positiveInteger);
    this.slots = Array.from({ length: size }, (_, slot) => slot);
  }

  /** Starts new episodes in `slots`. */
  async start(slots = this.slots): Promise<void> {
    for (let tries = 0, waiting = slots; waiting.length > 0; tries++) {
      if (tries === mostEmptyStarts) {
        throw new LpError(
          `${tries} episodes in a row began with every action masked. Check the mask.`,
        );
      }
      await this.reset(
        waiting,
        waiting.map(() => this.random.integer(2 ** 31)),
      );
      waiting = waiting.filter((slot) => !offersAction(this.scorer, this.observations[slot]));
    }
  }

  /** Brings each slot back to where a copy of `running` left it. */
  async resume(episodes: readonly Episode[]): Promise<void> {
    await this.reset(
      this.slots,
      episodes.map(({ seed }) => seed),
    );
    const ended = this.slots.filter((slot) => !offersAction(this.scorer, this.observations[slot]));
    for (let time = 0; ; time++) {
      const slots = this.slots.filter(
        (slot) => time < episodes[slot].actions.length && !ended.includes(slot),
      );
      if (slots.length === 0) break;
      ended.push(
        ...(await this.advance(
          slots,
          slots.map((slot) => episodes[slot].actions[time]),
        )),
      );
    }
    await this.start(ended);
  }

  /** Takes a step in every slot. `onStep` sees each result before an ended episode is replaced. */
  async step(
    actions: readonly number[],
    onStep: (slot: number, result: StepResult<Observation>) => void,
  ): Promise<void> {
    const ended = await this.advance(this.slots, actions, onStep);
    for (const slot of ended) this.finished.push(this.running[slot]);
    if (ended.length > 0) await this.start(ended);
  }

  /** Starts the episodes with these seeds in `slots`. */
  async reset(slots: readonly number[], seeds: readonly number[]): Promise<void> {
    const observations = await this.environment.reset(slots, seeds);
    slots.forEach((slot, at) => {
      this.observations[slot] = observations[at];
      this.running[slot] = { seed: seeds[at], actions: [], total: 0 };
    });
  }

  /** Takes a step in `slots`, and returns those whose episodes have ended. */
  async advance(
    slots: readonly number[],
    actions: readonly number[],
    onStep?: (slot: number, result: StepResult<Observation>) => void,
  ): Promise<number[]> {
    const results = await this.environment.step(slots, actions);
    return slots.filter((slot, at) => {
      let result = results[at];
      if (!result.terminated && !offersAction(this.scorer, result.observation)) {
        result = { ...result, terminated: true };
      }
      this.observations[slot] = result.observation;
      this.running[slot].actions.push(actions[at]);
      this.running[slot].total += checkNumber("A reward", result.reward);
      onStep?.(slot, result);
      return result.terminated || result.truncated;
    });
  }
}
