import { xoroshiro128plusFromState } from "pure-rand/generator/xoroshiro128plus";
import type { RandomGenerator } from "pure-rand/types/RandomGenerator";
import { hashText } from "./hash.ts";
import { checkNumber } from "./options.ts";

/** A seeded stream of random numbers. */
export class Random {
  private constructor(private readonly generator: RandomGenerator) {}

  /** Starts a stream. Different `purpose`s give unrelated streams from one seed. */
  static fromSeed(seed: number, purpose = ""): Random {
    checkNumber("seed", seed, { integer: true });
    // The generator's first outputs are alike for nearby seeds, so its whole state is hashed.
    const state = [0, 1, 2, 3].map((word) => hashText(`${seed}/${purpose}`, word) | 0);
    return new Random(xoroshiro128plusFromState(state));
  }

  /** Resumes the stream that {@link Random.state} described. */
  static fromState(state: readonly number[]): Random {
    return new Random(xoroshiro128plusFromState(state));
  }

  state(): readonly number[] {
    return this.generator.getState();
  }

  /** Uniform on [0, 1), in steps of 2⁻³². */
  uniform(): number {
    return (this.generator.next() >>> 0) / 2 ** 32;
  }

  /** Uniform on 0, 1, …, `count` − 1. */
  integer(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  /** Gaussian, by the Box–Muller transform. */
  normal(mean = 0, deviation = 1): number {
    const radius = Math.sqrt(-2 * Math.log(1 - this.uniform()));
    return mean + deviation * radius * Math.cos(2 * Math.PI * this.uniform());
  }

  /**
   * An index below `count`, drawn in proportion to `weights[start + index]`. It never has a
   * weight of zero; where all are zero, the result is −1.
   */
  categorical(weights: ArrayLike<number>, start = 0, count = weights.length - start): number {
    let total = 0;
    for (let index = 0; index < count; index++) total += weights[start + index];
    let remaining = this.uniform() * total;
    let chosen = -1;
    for (let index = 0; index < count && remaining >= 0; index++) {
      if (weights[start + index] > 0) chosen = index;
      remaining -= weights[start + index];
    }
    return chosen;
  }

  /** Shuffles `items` in place, and returns them. */
  shuffle<T extends { length: number; [index: number]: unknown }>(items: T): T {
    for (let last = items.length - 1; last > 0; last--) {
      const other = this.integer(last + 1);
      const item = items[last];
      items[last] = items[other];
      items[other] = item;
    }
    return items;
  }
}
