import { dot, sum } from "@lp/core";
import type { AbilityParameters } from "./ability.ts";
import type { DifficultyScale } from "./encoding.ts";
import type { Replay } from "./replay.ts";

/** The variance of the skills' own effects on difficulty, before any data. */
const topicVariance = 0.5;

/**
 * Item difficulties under a hierarchical prior, bᵢ ~ N(mean + slope · catalogᵢ + topic effect, τ²),
 * whose parts are estimated too. An item with few answers thus stays near what is usual for its
 * kind, and items that look easy or hard by chance are not taken to be so. As in expectation
 * propagation, each answer is predicted from its item's other answers, or rare items would explain
 * away the differences between learners.
 */
export class Difficulties {
  readonly values: Float64Array;
  /** For each item, the share of its estimate that rests on its own answers. */
  readonly reliability: Float64Array;
  readonly topicEffects: Float64Array;
  private readonly stated: Float64Array;
  private readonly catalogMean: number;
  private readonly success: Float64Array;
  private readonly slope: Float64Array;
  /** For each event, how its item's estimate would differ without it. */
  private readonly corrections: Float64Array;
  private mean = 0;
  private catalogSlope = 0;
  private variance = 1;

  /** Each item has the index of its topic and, perhaps, a difficulty from the catalog. */
  constructor(
    private readonly replay: Replay,
    private readonly topics: readonly number[],
    catalog: readonly (number | undefined)[],
    skillCount: number,
  ) {
    const given = catalog.filter((value) => value !== undefined);
    this.catalogMean = sum(given) / (given.length || 1);
    this.stated = Float64Array.from(
      catalog,
      (value = this.catalogMean) => value - this.catalogMean,
    );
    this.values = new Float64Array(topics.length);
    this.reliability = new Float64Array(topics.length);
    this.topicEffects = new Float64Array(skillCount);
    this.success = new Float64Array(replay.items.length);
    this.corrections = new Float64Array(replay.items.length);
    this.slope = new Float64Array(replay.items.length);
  }

  /** The difficulties of the first `count` events, each without its own answer. */
  heldOut(values = this.values, count = this.corrections.length): Float64Array {
    const { corrections, replay } = this;
    const difficulties = new Float64Array(count);
    for (let event = 0; event < count; event++) {
      difficulties[event] = values[replay.items[event]] + corrections[event];
    }
    return difficulties;
  }

  /** One step of Fisher scoring, on each answer as predicted from the learner's earlier ones. */
  improve(model: AbilityParameters): void {
    const { replay, values, success, slope, topics, corrections } = this;
    const difficulties = this.heldOut();
    replay.run(model, difficulties, success, slope);
    // Each answer is a Gaussian observation of its item's difficulty, held as precision and
    // precision × mean.
    const precisions = new Float64Array(success.length);
    const pulls = new Float64Array(success.length);
    const pull = new Float64Array(values.length);
    const information = new Float64Array(values.length);
    for (let event = 0; event < success.length; event++) {
      if (Number.isNaN(replay.outcomes[event])) continue;
      const weight = slope[event] / (success[event] * (1 - success[event]));
      precisions[event] = weight * slope[event];
      pulls[event] =
        precisions[event] * difficulties[event] +
        weight * (success[event] - replay.outcomes[event]);
      pull[replay.items[event]] += pulls[event];
      information[replay.items[event]] += precisions[event];
    }
    const alone = pull.map((total, item) => total / information[item] || 0);
    const weights = information.map((amount) => amount / (1 + amount * this.variance));
    this.fitPrior(alone, weights);

    let squares = 1; // One item of variance 1 keeps a small log's estimate of τ² sensible.
    let freedom = 1;
    for (let item = 0; item < values.length; item++) {
      const prior = this.priorOf(item) + this.topicEffects[topics[item]];
      this.reliability[item] = weights[item] * this.variance;
      const own = this.reliability[item] * (alone[item] - prior);
      values[item] += Math.max(-1.5, Math.min(1.5, prior + own - values[item]));
      squares += (values[item] - prior) ** 2;
      freedom += this.reliability[item];
    }
    for (let event = 0; event < success.length; event++) {
      const item = replay.items[event];
      const others = information[item] - precisions[event] + 1 / this.variance;
      corrections[event] = (precisions[event] * values[item] - pulls[event]) / others;
    }
    this.variance = Math.max(0.01, squares / freedom);
  }

  private priorOf(item: number): number {
    return this.mean + this.catalogSlope * this.stated[item];
  }

  private fitPrior(alone: Float64Array, weights: Float64Array): void {
    const { stated, topics, topicEffects } = this;
    const spread = dot(stated, stated) / stated.length;
    const residual = (item: number): number =>
      alone[item] - this.priorOf(item) - topicEffects[topics[item]];
    const weighted = (term: (item: number) => number): number =>
      weights.reduce((total, weight, item) => total + weight * term(item), 0);
    for (let round = 0; round < 4; round++) {
      this.mean += (weighted(residual) - 0.1 * this.mean) / (sum(weights) + 0.1);
      if (spread > 0) {
        const pull = weighted((item) => stated[item] * residual(item)) - spread * this.catalogSlope;
        this.catalogSlope += pull / (weighted((item) => stated[item] ** 2) + spread);
      }
      const totals = new Float64Array(topicEffects.length);
      const precisions = new Float64Array(topicEffects.length).fill(1 / topicVariance);
      weights.forEach((weight, item) => {
        totals[topics[item]] += weight * (alone[item] - this.priorOf(item));
        precisions[topics[item]] += weight;
      });
      topicEffects.set(totals.map((total, topic) => total / precisions[topic]));
    }
  }

  /** Levels are half a standard deviation of the difficulties wide, and never under half a logit. */
  scale(): DifficultyScale {
    const { mean, catalogSlope, catalogMean, values } = this;
    const squares = sum(values.map((value) => (value - mean) ** 2));
    const levelWidth = Math.max(0.5, Math.sqrt(squares / (values.length || 1)) / 2);
    return { mean, catalogSlope, catalogMean, levelWidth };
  }

  /** For each of `count` groups of items, the mean outcome above the prediction. */
  residuals(model: AbilityParameters, groups: readonly number[], count: number): number[] {
    const { replay, success } = this;
    replay.run(
      model,
      Float64Array.from(replay.items, (item) => this.values[item]),
      success,
    );
    const sums = new Array<number>(count).fill(0);
    const answers = new Array<number>(count).fill(0);
    replay.outcomes.forEach((outcome, event) => {
      if (Number.isNaN(outcome)) return;
      sums[groups[replay.items[event]]] += outcome - success[event];
      answers[groups[replay.items[event]]]++;
    });
    return sums.map((total, group) => total / (answers[group] || 1));
  }
}
