import { dot, sum } from "@lp/core";
import { discountedSums, type Steps } from "../log/steps.ts";
import type { Projection } from "../models/projection.ts";
import { takeRows } from "../models/states.ts";
import { effectiveSize, vector } from "../vectors.ts";

/** `[episodes]` terms, whose means and spread give the estimate and its diagnostics. */
export interface MarginalTerms {
  value: Float64Array;
  hiddenEffect: Float64Array;
  memory: Float64Array;
  /** Σγᵗ wₜ, and Σγᵗ wₜρₜ before it is normalized. The two should have the same mean. */
  mass: Float64Array;
  weight: Float64Array;
  smallestStepEss: number;
  /** `[steps]`: wₜρₜ, normalized. */
  stepWeight: Float64Array;
}

/** Bounds the correction for leverage at a factor of 5. */
const mostLeverage = 0.8;
/** A step that holds less of the target's episodes than this has no say in adequacy. */
const leastMass = 0.05;

/**
 * Double reinforcement learning (Kallus and Uehara, 2020): V₀ + Σγᵗ wₜ(sₜ) ρₜ δₜ, where wₜ is the
 * ratio of the two policies' state distributions at step t. It comes from the forward recursion
 * wₜ₊₁(s) = E[wₜρₜ | sₜ₊₁ = s] (Xie, Ma and Wang, 2019), with wρ normalized at each step.
 *
 * A backward pass finds Uₜ(s), the value that `q` leaves unexplained. It does not move the
 * estimate, but carries the noise of the fitted ratios into the terms, however wrong `q` is.
 */
export function marginalTerms(steps: Steps, projections: readonly Projection[]): MarginalTerms {
  const { log, gamma, ratio, residual, value, continues } = steps;
  const column = (): Float64Array => new Float64Array(ratio.length);

  const [stateRatio, weight, forgotten, surprise, earlier] = [
    column(),
    column(),
    column(),
    column(),
    column(),
  ];
  const episodes = log.episodeLearner.length;
  let smallestStepEss = episodes;

  projections.forEach(({ rows, project }, time) => {
    const arriving = vector(rows.length, (index) => (time === 0 ? 1 : weight[rows[index] - 1]));
    const fitted = time === 0 ? arriving : project(arriving);
    const raw = vector(rows.length, (index) => fitted[index] * ratio[rows[index]]);
    const normalizer = sum(raw) > 0 ? sum(fitted) / sum(raw) : 0;
    const expected = project(takeRows(residual, 1, rows));
    rows.forEach((row, index) => {
      stateRatio[row] = fitted[index];
      weight[row] = raw[index] * normalizer;
      surprise[row] = residual[row] - expected[index];
      if (time === 0) return;

      forgotten[row] = forgotten[row - 1] + arriving[index] - fitted[index];
      earlier[row] = earlier[row - 1] + surprise[row - 1];
    });
    if ((gamma ** time * sum(fitted)) / episodes >= leastMass) {
      smallestStepEss = Math.min(smallestStepEss, effectiveSize(sum(raw), dot(raw, raw)));
    }
  });

  const [unexplained, influence] = [column(), column()];
  for (const { rows, project } of projections.toReversed()) {
    const future = vector(rows.length, (index) => {
      const row = rows[index];
      return residual[row] + (continues[row] ? gamma * unexplained[row + 1] : 0);
    });
    const weights = takeRows(weight, 1, rows);
    const mass = sum(weights);
    const mean = mass > 0 ? dot(weights, future) / mass : 0;
    const tilted = vector(rows.length, (index) => ratio[rows[index]] * (future[index] - mean));
    const fitted = project(tilted);
    const terms = vector(rows.length, (index) => {
      const leverage = mass > 0 ? Math.min(mostLeverage, weights[index] / mass) : 0;
      return (stateRatio[rows[index]] * (tilted[index] - fitted[index])) / (1 - leverage);
    });
    const drift = sum(terms) / rows.length;
    rows.forEach((row, index) => {
      unexplained[row] = mean + fitted[index];
      influence[row] = terms[index] - drift;
    });
  }

  return {
    value: discountedSums(
      steps,
      (row, time) => influence[row] + (time === 0 ? value[row] + unexplained[row] : 0),
    ),
    // Exactly, the bias is Σγᵗ E[(Wₜ − wₜρₜ) δₜ]. This drops the ratios between cause and effect.
    hiddenEffect: discountedSums(steps, (row) => forgotten[row] * surprise[row]),
    memory: discountedSums(steps, (row) => earlier[row] * surprise[row]),
    mass: discountedSums(steps, (row) => stateRatio[row]),
    weight: discountedSums(steps, (row) => stateRatio[row] * ratio[row]),
    smallestStepEss,
    stepWeight: weight,
  };
}
