import { assign, stopGradient, tf } from "@lp/tensor";
import type { Block, EventBlocks } from "./blocks.ts";
import type { Lanes } from "./lanes.ts";
import { advance, carriedSize, type Weights } from "./network.ts";
import type { Tensors } from "./program.ts";
import type { Architecture } from "./settings.ts";

/** Keeps what each lane's last chunk left on the device, for the next. No gradient crosses it. */
export class Carry {
  private readonly earlier: tf.Variable;

  constructor(
    private readonly architecture: Architecture,
    { lanes, steps }: Lanes,
  ) {
    const shape = [lanes, steps, carriedSize(architecture)];
    this.earlier = tf.tidy(() => tf.variable(tf.zeros(shape), false));
  }

  read(
    weights: Weights,
    events: Tensors<EventBlocks>,
    { seen }: Tensors<{ seen: Block }>,
  ): ReturnType<typeof advance> {
    return advance(weights, this.architecture, events, this.earlier, seen);
  }

  /** Call it once the chunk's gradient has been taken, since that reads what was kept before. */
  keep(carried: tf.Tensor): void {
    assign(this.earlier, stopGradient(carried));
  }

  dispose(): void {
    this.earlier.dispose();
  }
}
