import { tf } from "../tf.ts";
import { dense } from "./dense.ts";

export interface GruOptions {
  /** `[batch]`, int32: how many steps of each sequence are real. @defaultValue all of them */
  lengths?: tf.Tensor;
  /** `[batch, hidden]` @defaultValue zeros */
  initial?: tf.Tensor;
}

/**
 * A gated recurrent unit over sequences padded at the end, in PyTorch's form. With the input's
 * share of the gates [xᵣ, x_z, xₙ] and the state's [hᵣ, h_z, hₙ] = h · weights + bias:
 *
 *     r = σ(xᵣ + hᵣ),  z = σ(x_z + h_z),  n = tanh(xₙ + r hₙ),  h′ = (1 − z) n + z h
 *
 * Cho et al. (2014), "Learning Phrase Representations using RNN Encoder–Decoder".
 *
 * @param gates `[batch, steps, 3 × hidden]`: the input's share, such as `dense(x, w, b)`.
 * @param weights `[hidden, 3 × hidden]`
 * @param bias `[3 × hidden]`
 * @returns `[batch, steps, hidden]`: the state after each step. Padding repeats the last state.
 */
export function gru(
  gates: tf.Tensor,
  weights: tf.Tensor,
  bias: tf.Tensor,
  options: GruOptions = {},
): tf.Tensor {
  return tf.tidy(() => {
    const [batch, steps] = gates.shape as number[];
    const hidden = weights.shape[0];
    const lengths = options.lengths ?? tf.fill([batch], steps, "int32");
    let state = options.initial ?? tf.zeros([batch, hidden]);
    const states = tf.unstack(gates, 1).map((input, step) => {
      const [inputReset, inputUpdate, inputNew] = tf.split(input, 3, 1);
      const [stateReset, stateUpdate, stateNew] = tf.split(dense(state, weights, bias), 3, 1);
      const reset = tf.sigmoid(tf.add(inputReset, stateReset));
      const update = tf.sigmoid(tf.add(inputUpdate, stateUpdate));
      const proposal = tf.tanh(tf.add(inputNew, tf.mul(reset, stateNew)));
      const next = tf.add(proposal, tf.mul(update, tf.sub(state, proposal)));
      const real = tf.greater(tf.reshape(lengths, [batch, 1]), tf.scalar(step, "int32"));
      state = tf.where(real, next, state);
      return state;
    });
    return tf.stack(states, 1);
  });
}
