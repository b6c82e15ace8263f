import { dot, sum } from "@lp/core";
import { addInto } from "../vectors.ts";
import { crossProduct, type Features, multiply, ridgeSolver } from "./dense.ts";

/** Keeps an available action's probability above zero, even in single precision. */
const largestGap = 30;

/** Turns `[rows, actions]` logits into probabilities, in place. A masked action gets 0. */
export function softmax(
  logits: Float64Array,
  actionCount: number,
  mask: Uint8Array | undefined,
  temperature = 1,
): Float64Array {
  for (let start = 0; start < logits.length; start += actionCount) {
    const end = start + actionCount;
    let largest = -Infinity;
    let total = 0;
    for (let at = start; at < end; at++) {
      if (logits[at] > largest && mask?.[at] !== 0) largest = logits[at];
    }
    for (let at = start; at < end; at++) {
      const gap = Math.min(largestGap, (largest - logits[at]) / temperature);
      logits[at] = mask?.[at] !== 0 ? Math.exp(-gap) : 0;
      total += logits[at];
    }
    for (let at = start; at < end && total > 0; at++) logits[at] /= total;
  }
  return logits;
}

const penalty = 1;
const mostIterations = 40;
const remembered = 8;
/** A preconditioner need not be exact, so past this much work it is made from some of the rows. */
const gramBudget = 1e10;
/** Sampling noise costs about 0.5 in log-likelihood a weight. A step that gains 1% of that is the last. */
const tolerancePerWeight = 0.005;
const leastTolerance = 0.5;

/**
 * Multinomial logistic regression with a ridge, by L-BFGS. Each action's step is preconditioned by
 * the features' Gram matrix, so that neither rare actions nor correlated features slow it.
 *
 * @param counts `[rows, actions]`: how often each action was taken in each row.
 * @param start `[actions, width]`
 */
export function fitMultinomial(
  features: Features,
  counts: Float64Array,
  mask: Uint8Array | undefined,
  start: Float64Array,
): Float64Array {
  const { rows, width } = features;
  const actionCount = start.length / width;
  const visits = new Float64Array(rows);
  const taken = new Float64Array(actionCount).fill(1);
  for (let at = 0; at < counts.length; at++) {
    if (counts[at] === 0) continue;
    visits[Math.floor(at / actionCount)] += counts[at];
    taken[at % actionCount] += counts[at];
  }
  const total = sum(taken);
  const tolerance = Math.max(leastTolerance, tolerancePerWeight * start.length);
  const every = Math.ceil((rows * width ** 2) / gramBudget);
  const solve = ridgeSolver(
    features,
    (row) => (row % every ? 0 : every * visits[row]),
    penalty * actionCount,
  );

  function objective(weights: Float64Array): { loss: number; gradient: Float64Array } {
    const errors = softmax(multiply(features, weights), actionCount, mask);
    let loss = 0;
    for (let row = 0, at = 0; row < rows; row++) {
      for (let action = 0; action < actionCount; action++, at++) {
        if (counts[at] > 0) loss -= counts[at] * Math.log(errors[at]);
        errors[at] = visits[row] * errors[at] - counts[at];
      }
    }
    const gradient = crossProduct(errors, actionCount, features);
    weights.forEach((weight, at) => {
      if (at % width === 0) return;
      loss += (penalty * weight ** 2) / 2;
      gradient[at] += penalty * weight;
    });
    return { loss, gradient };
  }

  function precondition(vector: Float64Array): Float64Array {
    const out = new Float64Array(vector.length);
    taken.forEach((count, action) => {
      const part = solve(vector.subarray(action * width, (action + 1) * width));
      addInto(out.subarray(action * width), part, 1 / (count / total + 0.1 / actionCount));
    });
    return out;
  }

  const history: { step: Float64Array; change: Float64Array; curvature: number }[] = [];
  let weights = start;
  let current = objective(weights);
  for (let iteration = 0; iteration < mostIterations; iteration++) {
    const reduced = current.gradient.slice();
    const shares = history.map(({ step, change, curvature }) => {
      const share = dot(step, reduced) / curvature;
      addInto(reduced, change, -share);
      return share;
    });
    const [last] = history;
    const scale = last ? last.curvature / dot(last.change, precondition(last.change)) : 1;
    const direction = precondition(reduced).map((value) => scale * value);
    for (let index = history.length - 1; index >= 0; index--) {
      const { step, change, curvature } = history[index];
      addInto(direction, step, shares[index] - dot(change, direction) / curvature);
    }

    for (let size = 1; ; size /= 3) {
      const step = direction.map((value) => -size * value);
      const moved = weights.map((weight, at) => weight + step[at]);
      const next = objective(moved);
      const gain = current.loss - next.loss;
      if (!(gain >= -1e-4 * dot(step, current.gradient))) {
        if (size < 1e-4) return weights;
        continue;
      }
      if (gain < tolerance && iteration > 2) return moved;
      const change = next.gradient.slice();
      addInto(change, current.gradient, -1);
      if (dot(step, change) > 0) history.unshift({ step, change, curvature: dot(step, change) });
      history.splice(remembered);
      [weights, current] = [moved, next];
      break;
    }
  }
  return weights;
}
