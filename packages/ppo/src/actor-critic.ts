import { argmax, DivergenceError, type Random } from "@lp/core";
import { type Compiled, compile, Parameters, type tf } from "@lp/tensor";
import { nameInputs, type Observation, ObservationTable } from "./observations.ts";
import type { Scorer } from "./scorer.ts";

/** Everything that training changes in an {@link ActorCritic}. It loads on any backend. */
export interface SavedActorCritic {
  weights: Float32Array;
  valueScale: number;
}

/** What the policy makes of some observations. */
export interface Assessment {
  /** `[rows, actions]`: eq. 19. A row in which no action is allowed is all zeros. */
  probabilities: Float64Array;
  /** `[rows]` */
  values: Float64Array;
}

/** The choice for one observation. */
export interface Decision {
  /** −1 where no action is allowed. */
  action: number;
  /** The probability with which it was chosen. */
  propensity: number;
  /** `[actions]`: eq. 19. */
  probabilities: Float64Array;
  value: number;
}

const largestBatch = 256;

/** A scorer with its weights: a policy and its value function. */
export class ActorCritic {
  readonly parameters: Parameters;
  /**
   * The critic works in units of the largest return in the first batch that it learns from, so
   * that the scale of rewards does not matter. Until then this is 0, and so is every value.
   */
  valueScale: number;
  private readonly forward: Compiled<tf.Tensor[], "scores" | "values">;

  /** @param start A seed, or the result of {@link ActorCritic.export}. */
  constructor(
    readonly scorer: Scorer,
    start: number | SavedActorCritic = 0,
  ) {
    const fresh = typeof start === "number";
    this.parameters = new Parameters(scorer.parameters, fresh ? start : start.weights);
    this.valueScale = fresh ? 0 : start.valueScale;
    this.forward = compile((...inputs: tf.Tensor[]) =>
      scorer.forward(this.parameters.tensors(), nameInputs(scorer, inputs)),
    );
  }

  /** The probability of each action, and the value, for each observation. */
  async assess(observations: readonly Observation[]): Promise<Assessment> {
    const table = new ObservationTable(this.scorer);
    for (const observation of observations) table.write(observation);
    return this.assessRows(table);
  }

  /** {@link ActorCritic.assess}, for `count` rows of a table. */
  async assessRows(table: ObservationTable, start = 0, count = table.rows): Promise<Assessment> {
    const { actions } = this.scorer;
    const probabilities = new Float64Array(count * actions);
    const values = new Float64Array(count);
    for (let done = 0; done < count; done += largestBatch) {
      const rows = Math.min(largestBatch, count - done);
      // Rounding up to a power of two keeps down the number of shapes to compile.
      const padded = 2 ** Math.ceil(Math.log2(rows));
      const columns = table.columns(start + done, padded);
      const mask = columns[columns.length - 1].values;
      const output = await this.forward.read(...columns);
      const result = probabilities.subarray(done * actions);
      for (let row = 0; row < rows; row++) {
        const total = softmax(output.scores, mask, row * actions, (row + 1) * actions, result);
        values[done + row] = output.values[row] * this.valueScale;
        if (Number.isFinite(total + values[done + row])) continue;
        throw new DivergenceError(
          "The policy's scores or values are not finite. Scale the observations to about ±1, or lower the learning rate.",
        );
      }
    }
    return { probabilities, values };
  }

  /** Samples an action for each observation or, without `random`, takes the most probable. */
  async decide(observations: readonly Observation[], random?: Random): Promise<Decision[]> {
    const { actions } = this.scorer;
    const { probabilities, values } = await this.assess(observations);
    return Array.from(values, (value, row) => {
      const own = probabilities.subarray(row * actions, (row + 1) * actions);
      const best = argmax(own);
      if (own[best] === 0) return { action: -1, propensity: 0, probabilities: own, value };
      const action = random ? random.categorical(own) : best;
      return { action, propensity: random ? own[action] : 1, probabilities: own, value };
    });
  }

  /** The weights, as plain data. */
  async export(): Promise<SavedActorCritic> {
    return { weights: await this.parameters.export(), valueScale: this.valueScale };
  }

  /** Replaces the weights with exported ones. */
  import({ weights, valueScale }: SavedActorCritic): void {
    this.parameters.import(weights);
    this.valueScale = valueScale;
  }

  /** Frees the weights. */
  dispose(): void {
    this.forward.dispose();
    this.parameters.dispose();
  }
}

/** In double precision, as these become logged propensities. Returns the normalizer. */
function softmax(
  scores: Float32Array,
  mask: ArrayLike<number>,
  start: number,
  end: number,
  result: Float64Array,
): number {
  let highest = -Infinity;
  for (let at = start; at < end; at++) if (mask[at]) highest = Math.max(highest, scores[at]);
  let total = 0;
  for (let at = start; at < end; at++) {
    if (mask[at]) result[at] = Math.exp(scores[at] - highest);
    total += result[at];
  }
  if (total > 0) for (let at = start; at < end; at++) result[at] /= total;
  return total;
}
