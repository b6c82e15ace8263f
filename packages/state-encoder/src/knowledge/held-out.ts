import { type Evidence, posteriorMean, posteriorVariance } from "./difficulty.ts";

/** Rows `start` up to `end` of one learner. */
export interface Span {
  start: number;
  end: number;
}

/**
 * For each row of a log, its item's difficulty as the other learners' answers show it. Were the
 * learner's own answer in it, a rare item's difficulty would give that answer away.
 */
export class HeldOutDifficulties {
  readonly mean: Float32Array;
  readonly variance: Float32Array;
  /** For each row, its share of the item's evidence. */
  readonly precision: Float32Array;
  readonly sum: Float32Array;

  /** @param item For each row, its resource's number, or −1. */
  constructor(
    private readonly item: Int32Array,
    private readonly learnerOffsets: ArrayLike<number>,
  ) {
    this.mean = new Float32Array(item.length);
    this.variance = new Float32Array(item.length).fill(1);
    this.precision = new Float32Array(item.length);
    this.sum = new Float32Array(item.length);
  }

  /** Sets each learner's rows from `posterior`, less that learner's share in it. */
  update(posterior: Evidence): void {
    const { item, learnerOffsets } = this;
    const others = copyOf(posterior);
    for (let learner = 0; learner + 1 < learnerOffsets.length; learner++) {
      const span = { start: learnerOffsets[learner], end: learnerOffsets[learner + 1] };
      this.subtract(others, span);
      this.set(others, span);
      for (let row = span.start; row < span.end; row++) {
        if (item[row] < 0) continue;
        others.precision[item[row]] = posterior.precision[item[row]];
        others.sum[item[row]] = posterior.sum[item[row]];
      }
    }
  }

  /**
   * Makes `spans` a fair test of a model that is trained on the other rows: their answers inform no
   * row, and they see the difficulties that a new learner would. Leaving answers out pushes a
   * difficulty away from them, and a model that learned to undo that would fail on new learners.
   */
  withhold(posterior: Evidence, spans: readonly Span[]): void {
    const rest = copyOf(posterior);
    for (const span of spans) {
      this.subtract(rest, span);
      this.precision.fill(0, span.start, span.end);
      this.sum.fill(0, span.start, span.end);
    }
    this.update(rest);
    for (const span of spans) this.set(rest, span);
  }

  private subtract(posterior: Evidence, { start, end }: Span): void {
    for (let row = start; row < end; row++) {
      if (this.item[row] < 0) continue;
      posterior.precision[this.item[row]] -= this.precision[row];
      posterior.sum[this.item[row]] -= this.sum[row];
    }
  }

  private set(posterior: Evidence, { start, end }: Span): void {
    for (let row = start; row < end; row++) {
      if (this.item[row] < 0) continue;
      this.mean[row] = posteriorMean(posterior, this.item[row]);
      this.variance[row] = posteriorVariance(posterior, this.item[row]);
    }
  }
}

function copyOf({ precision, sum }: Evidence): Evidence {
  return { precision: precision.slice(), sum: sum.slice() };
}
