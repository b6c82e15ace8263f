import {
  checkNumber,
  type Environment,
  LpError,
  OptionError,
  Random,
  type StepResult,
} from "@lp/core";
import {
  drawLearner,
  type KssLearner,
  type KssRecord,
  passes,
  study,
  takesEffect,
  warmUp,
} from "./learner.ts";
import { concepts, scanOrders } from "./structure.ts";

/** Options of {@link Kss}. */
export interface KssOptions {
  /** The length of an episode. @defaultValue 20 */
  steps?: number;
  /** Which version of the warm-up to follow. @defaultValue `A` */
  order?: keyof typeof scanOrders;
}

/** What a recommender can know, all of it worked out from the targets and the records so far. */
export type KssObservation = {
  /**
   * For each concept in turn: whether it is a target, log(1 + studies with effect) / 2, the last
   * answer (1, −1, or 0 for none), and whether it is ℓ. Then the share
   * of the episode that has gone.
   */
  state: Float32Array;
  /** N(ℓ): 1 for each concept that can be studied with effect. Others may still be played. */
  mask: Uint8Array;
};

const perConcept = 4;

/** KSS, with a fresh learner for each episode. The only reward is E_p, at the last step. */
export class Kss implements Environment<KssObservation> {
  static readonly actions = concepts.length;
  static readonly stateSize = perConcept * concepts.length + 1;

  /** For oracles and tests; a recommender must not read it. */
  learner: KssLearner = { abilities: [], targets: [], last: -1 };
  /** The warm-up, and then the episode so far. */
  history: KssRecord[] = [];
  private readonly steps: number;
  private readonly scan: readonly number[];
  private random = Random.fromSeed(0, "kss");
  private stepsLeft = 0;
  private passedAtStart = 0;

  constructor({ steps = 20, order = "A" }: KssOptions = {}) {
    this.steps = checkNumber("steps", steps, { integer: true, min: 1 });
    if (!Object.hasOwn(scanOrders, order)) {
      throw new OptionError(`order must be "A" or "B"; got ${JSON.stringify(order)}.`);
    }
    this.scan = scanOrders[order];
  }

  reset({ seed }: { seed?: number } = {}): KssObservation {
    if (seed !== undefined) this.random = Random.fromSeed(seed, "kss");
    do {
      this.learner = drawLearner(this.random);
      this.history = warmUp(this.learner, this.scan, this.random);
      this.passedAtStart = this.targetsPassed();
    } while (this.passedAtStart === this.learner.targets.length);
    this.stepsLeft = this.steps;
    return this.observe();
  }

  step(concept: number): StepResult<KssObservation> {
    checkNumber("concept", concept, { integer: true, min: 0, below: concepts.length });
    if (this.stepsLeft === 0) throw new LpError("No KSS episode is under way. Call reset first.");
    this.history.push(study(this.learner, concept));
    const terminated = --this.stepsLeft === 0;
    const open = this.learner.targets.length - this.passedAtStart;
    const reward = terminated ? (this.targetsPassed() - this.passedAtStart) / open : 0;
    return { observation: this.observe(), reward, terminated, truncated: false };
  }

  targetsPassed(): number {
    return this.learner.targets.filter((target) => passes(this.learner, target)).length;
  }

  private observe(): KssObservation {
    const state = new Float32Array(Kss.stateSize);
    let last = -1;
    for (const { concept, correct } of this.history) {
      if (takesEffect(last, concept)) {
        last = concept;
        state[perConcept * concept + 1]++;
      }
      state[perConcept * concept + 2] = correct ? 1 : -1;
    }
    const mask = new Uint8Array(concepts.length);
    for (const concept of concepts) {
      const at = perConcept * concept;
      state[at] = Number(this.learner.targets.includes(concept));
      state[at + 1] = Math.log1p(state[at + 1]) / 2;
      state[at + 3] = Number(concept === last);
      mask[concept] = Number(takesEffect(last, concept));
    }
    state[Kss.stateSize - 1] = 1 - this.stepsLeft / this.steps;
    return { state, mask };
  }
}
