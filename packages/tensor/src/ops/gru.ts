import { tf } from "../tf.ts";
import { dense } from "./dense.ts";
import { checkShape, hasKernel, runKernel } from "./fused.ts";

/** Where the sequences of a {@link gru} start and end. */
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
  const [batch, steps] = gates.shape as number[];
  const [hidden] = weights.shape;
  checkShape("gru", "gates", gates, [batch, Math.max(steps, 1), 3 * hidden]);
  checkShape("gru", "weights", weights, [hidden, 3 * hidden]);
  checkShape("gru", "bias", bias, [3 * hidden]);
  checkShape("gru", "lengths", options.lengths, [batch], "int32");
  checkShape("gru", "initial", options.initial, [batch, hidden]);
  return tf.tidy(() => {
    const lengths = options.lengths ?? tf.fill([batch], steps, "int32");
    const initial = options.initial ?? tf.zeros([batch, hidden]);
    const inputs = { gates, weights, bias, lengths, initial };
    return hasKernel("Gru") ? fusedGru(inputs) : plainGru(inputs);
  });
}

type GruInputs = Record<"gates" | "weights" | "bias" | "lengths" | "initial", tf.Tensor>;

function plainGru({ gates, weights, bias, lengths, initial }: GruInputs): tf.Tensor {
  let state = initial;
  const states = tf.unstack(gates, 1).map((input, step) => {
    const [inputReset, inputUpdate, inputNew] = tf.split(input, 3, 1);
    const [stateReset, stateUpdate, stateNew] = tf.split(dense(state, weights, bias), 3, 1);
    const reset = tf.sigmoid(tf.add(inputReset, stateReset));
    const update = tf.sigmoid(tf.add(inputUpdate, stateUpdate));
    const proposal = tf.tanh(tf.add(inputNew, tf.mul(reset, stateNew)));
    const next = tf.add(proposal, tf.mul(update, tf.sub(state, proposal)));
    const real = tf.greater(tf.expandDims(lengths, 1), tf.scalar(step, "int32"));
    state = tf.where(real, next, state);
    return state;
  });
  return tf.stack(states, 1);
}

/** The kernel also returns each step's gates and previous state, for the gradient alone. */
function fusedGru({ gates, weights, bias, lengths, initial }: GruInputs): tf.Tensor {
  return tf.customGrad((...inputs) => {
    const [states, memo, previous] = runKernel<tf.Tensor[]>("Gru", {
      gates,
      weights,
      bias,
      lengths,
      initial,
    });
    (inputs.at(-1) as tf.GradSaveFunc)([weights, lengths, memo, previous]);
    return { value: states, gradFunc: gruGradients };
  })(gates, weights, bias, initial);
}

function gruGradients(
  dStates: tf.Tensor,
  [weights, lengths, memo, previous]: tf.Tensor[],
): tf.Tensor[] {
  const [dGates, dShares, dInitial] = runKernel<tf.Tensor[]>("GruGradient", {
    dStates,
    weights,
    lengths,
    memo,
    previous,
  });
  const [hidden] = weights.shape;
  const perStep = tf.reshape(dShares, [-1, 3 * hidden]);
  const dWeights = tf.matMul(tf.reshape(previous, [-1, hidden]), perStep, true, false);
  return [dGates, dWeights, tf.sum(perStep, 0), dInitial];
}
