import { tf } from "../tf.ts";
import { defineGradient } from "./fused.ts";

/** Replaces two of tfjs's gradients. Loading tfjs-node puts its own back, so this is called again. */
export function mendGradients(): void {
  // tfjs's fails on an axis of length 1.
  tf.registerGradient({
    kernelName: "Unpack",
    gradFunc: (dy, _saved, { axis }) => ({ value: () => tf.stack([dy].flat(), axis as number) }),
  });

  // tfjs's takes two ops for every copy, and `broadcastTo` and `where` rest on it.
  defineGradient<tf.TileAttrs>("Tile", ["x"], (dy, { x }, { reps }) => ({
    x: () =>
      reps.reduce((sum, copies, axis) => {
        if (copies === 1) return sum;
        const before = tf.util.sizeFromShape(sum.shape.slice(0, axis));
        const total = tf.sum(tf.reshape(sum, [before, copies, -1]), 1);
        return tf.reshape(total, sum.shape.with(axis, x.shape[axis]));
      }, dy),
  }));
}
