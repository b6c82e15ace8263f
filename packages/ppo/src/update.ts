import { createPause, type Pause, type Random } from "@lp/core";
import { pick, tf } from "@lp/tensor";
import type { ActorCritic } from "./actor-critic.ts";
import { generalizedAdvantages, nStepAdvantages, type Transitions } from "./advantages.ts";
import { Descent } from "./descent.ts";
import { type Diagnostics, meanEntropy, meanKl, moments } from "./diagnostics.ts";
import { clippedSurrogate, crossEntropy, meanSquaredError, surrogateCeiling } from "./losses.ts";
import type { Column, ObservationTable } from "./observations.ts";
import { scheduled, type UpdateSettings } from "./settings.ts";

/** A batch of steps, each with the candidates that it was chosen from. */
export interface Experience extends Transitions {
  table: ObservationTable;
  actions: Int32Array;
  /** The probability with which each action was taken. */
  propensities: Float64Array;
  /** `[steps, actions]`: the policy from which KL is measured. */
  reference: Float64Array;
}

interface Restraint {
  /** The weight of KL(reference ‖ policy) in the loss. */
  klWeight?: number;
  /** The pass that takes KL beyond this is taken back until it fits, and is the last. */
  maxKl?: number;
}

/** Turns batches of experience into changes of one policy, by eqs. 20 and 21. */
export class Updater {
  readonly descent: Descent;

  constructor(
    private readonly policy: ActorCritic,
    private readonly settings: UpdateSettings,
    private readonly restraint: Restraint = {},
    private readonly pause: Pause = createPause(),
  ) {
    const explores = [settings.entropyWeight].flat().some((weight) => weight > 0);
    const optimizer = { ...settings, learningRate: scheduled(settings.learningRate, 0) };
    this.descent = new Descent(policy, optimizer, (outputs, targets, entropyWeight) => {
      const { logProbabilities, values } = outputs;
      const [actions, logPropensities, advantages, ceilings, returns, reference] = targets;
      const logRatios = tf.sub(pick(logProbabilities, actions), logPropensities);
      let loss = tf.sub(
        tf.mul(meanSquaredError(values, returns), settings.valueWeight),
        clippedSurrogate(logRatios, advantages, ceilings),
      );
      if (explores) {
        const entropy = crossEntropy(tf.exp(logProbabilities), logProbabilities);
        loss = tf.sub(loss, tf.mul(entropy, entropyWeight));
      }
      if (!restraint.klWeight) return loss;
      return tf.add(loss, tf.mul(crossEntropy(reference, logProbabilities), restraint.klWeight));
    });
  }

  /** @param progress From 0 to 1, for the schedules. */
  async update(experience: Experience, progress: number, random: Random): Promise<Diagnostics> {
    const { policy, settings, descent } = this;
    const { table, actions, propensities, reference } = experience;
    const rows = actions.length;
    const explainedVariance = this.load(experience);
    descent.optimizer.setLearningRate(scheduled(settings.learningRate, progress));
    const entropyWeight = scheduled(settings.entropyWeight, progress);

    let epochs = 0;
    for (let stopped = false; epochs < settings.epochs && !stopped; epochs++) {
      await this.pause();
      const pass = (): void => descent.pass(settings.batchSize, random, entropyWeight);
      if (this.restraint.maxKl === undefined) pass();
      else stopped = await this.withinKl(pass, experience, this.restraint.maxKl);
    }

    const { probabilities } = await policy.assessRows(table, 0, rows);
    const clipped = actions.filter((action, row) => {
      const ratio = probabilities[row * policy.scorer.actions + action] / propensities[row];
      return Math.abs(ratio - 1) > settings.clip;
    });
    return {
      kl: meanKl(reference, probabilities, rows),
      clipFraction: clipped.length / rows,
      entropy: meanEntropy(probabilities, rows),
      explainedVariance,
      epochs,
    };
  }

  /** Uploads a batch with its targets, and returns the critic's explained variance on it. */
  private load(experience: Experience): number {
    const { policy, settings } = this;
    const { gamma, advantageSteps: steps, clip } = settings;
    const { table, actions, propensities, reference, values } = experience;
    const advantages = steps
      ? nStepAdvantages(experience, { gamma, steps })
      : generalizedAdvantages(experience, settings);
    const returns = advantages.map((advantage, row) => advantage + values[row]);
    policy.valueScale ||= returns.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    const scale = policy.valueScale || 1;

    // Over the whole batch and not each minibatch, which may hold a single step.
    const { mean, variance } = moments(advantages);
    const spread = Math.sqrt(variance) + 1e-6 * scale;
    const standardized = new Float32Array(advantages.map((value) => (value - mean) / spread));
    const targets: (Column | Column["values"])[] = [
      actions,
      new Float32Array(propensities.map(Math.log)),
      standardized,
      standardized.map((advantage) => surrogateCeiling(advantage, clip)),
      new Float32Array(returns.map((value) => value / scale)),
    ];
    if (this.restraint.klWeight) {
      const shape = [actions.length, policy.scorer.actions];
      targets.push({ values: new Float32Array(reference), shape });
    }
    this.descent.load(table, actions.length, targets);
    const total = moments(returns).variance;
    return total > 0 ? 1 - variance / total : 0;
  }

  /** Makes a pass, and halves its change until KL is within the limit. Says whether it had to. */
  private async withinKl(
    pass: () => void,
    experience: Experience,
    limit: number,
  ): Promise<boolean> {
    const { policy } = this;
    const rows = experience.actions.length;
    const before = await policy.parameters.export();
    pass();
    for (let halvings = 0; halvings < 10; halvings++) {
      const { probabilities } = await policy.assessRows(experience.table, 0, rows);
      if (meanKl(experience.reference, probabilities, rows) <= limit) return halvings > 0;
      const after = await policy.parameters.export();
      policy.parameters.import(after.map((weight, at) => (weight + before[at]) / 2));
    }
    policy.parameters.import(before);
    return true;
  }
}
