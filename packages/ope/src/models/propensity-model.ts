import { LpError, type Policy, type StateBatch } from "@lp/core";
import { range } from "../vectors.ts";
import { type Basis, expand } from "./basis.ts";
import type { Calibration } from "./calibration.ts";
import { multiply } from "./dense.ts";
import { softmax } from "./multinomial.ts";
import { rowKeys, type States } from "./states.ts";

/** A fitted model of the logging policy, as plain data. It holds no learner identifiers. */
export interface SavedPropensities {
  stateSize: number;
  actionCount: number;
  basis: Basis;
  /** `[actions, features]` */
  weights: number[];
  temperature: number;
  /**
   * For discrete states: each one's hash and `[cells, actions]` counts. A probability is then
   * (count + `prior` × the regression's probability) / (visits + `prior`).
   */
  table?: { keys: number[]; counts: number[]; prior: number };
  /** Measured on learners that the weights were not fitted to. */
  calibration: Calibration;
}

const chunk = 512;

/** The logging policy as `fitPropensities` estimated it. */
export class PropensityModel implements Policy {
  private readonly weights: Float64Array;
  private readonly cells: Map<number, number>;

  constructor(private readonly saved: SavedPropensities) {
    this.weights = Float64Array.from(saved.weights);
    this.cells = new Map(saved.table?.keys.map((key, cell) => [key, cell]));
  }

  get calibration(): Calibration {
    return this.saved.calibration;
  }

  /** `[rows, actions]`. A masked action has probability 0, and every other one more than 0. */
  predict({ rows, state, mask }: StateBatch): Float32Array {
    const { stateSize, actionCount, basis, temperature } = this.saved;
    if (state.length !== rows * stateSize || (mask && mask.length !== rows * actionCount)) {
      throw new LpError(
        `The propensity model takes ${stateSize} features and ${actionCount} actions; got ${state.length} state values and ${mask?.length ?? "no"} mask values for ${rows} rows.`,
      );
    }
    const out = new Float32Array(rows * actionCount);
    for (let first = 0; first < rows; first += chunk) {
      const end = Math.min(rows, first + chunk);
      const states = {
        rows: end - first,
        stateSize,
        state: state.subarray(first * stateSize, end * stateSize),
        mask: mask?.subarray(first * actionCount, end * actionCount),
      };
      const logits = multiply(expand(basis, states, range(states.rows)), this.weights);
      const probabilities = softmax(logits, actionCount, states.mask, temperature);
      this.addCounts(probabilities, states);
      out.set(probabilities, first * actionCount);
    }
    return out;
  }

  async probabilities(batch: StateBatch): Promise<Float32Array> {
    return this.predict(batch);
  }

  /** What the constructor takes. */
  toJSON(): SavedPropensities {
    return this.saved;
  }

  private addCounts(probabilities: Float64Array, states: States): void {
    const { table, actionCount } = this.saved;
    if (!table) return;
    const keyOf = rowKeys({ ...states, mask: undefined });
    for (let row = 0; row < states.rows; row++) {
      const cell = this.cells.get(keyOf(row));
      if (cell === undefined) continue;
      const own = probabilities.subarray(row * actionCount, (row + 1) * actionCount);
      let total = 0;
      for (let action = 0; action < actionCount; action++) {
        if (own[action] > 0) own[action] += table.counts[cell * actionCount + action] / table.prior;
        total += own[action];
      }
      for (let action = 0; action < actionCount && total > 0; action++) own[action] /= total;
    }
  }
}
