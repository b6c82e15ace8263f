/**
 * Steps from `lanes` environments, interleaved: the step after `i` is `i + lanes`, unless `i` ends
 * an episode or is in the last row.
 */
export interface Transitions {
  rewards: ArrayLike<number>;
  /** V(sₜ) */
  values: ArrayLike<number>;
  /** V(sₜ₊₁): 0 where the episode really ended, and the last state's value where it was cut off. */
  nextValues: ArrayLike<number>;
  /** Non-zero where the episode ended in either way. */
  ends: ArrayLike<number>;
  /** @defaultValue 1 */
  lanes?: number;
}

/**
 * Aₜ = Σₗ (γλ)ˡ δₜ₊ₗ, where δₜ = rₜ + γV(sₜ₊₁) − V(sₜ).
 *
 * Schulman et al. (2016), "High-Dimensional Continuous Control Using Generalized Advantage Estimation".
 */
export function generalizedAdvantages(
  { rewards, values, nextValues, ends, lanes = 1 }: Transitions,
  { gamma, lambda }: { gamma: number; lambda: number },
): Float64Array {
  const advantages = new Float64Array(rewards.length);
  for (let step = rewards.length - 1; step >= 0; step--) {
    const later = ends[step] || step + lanes >= rewards.length ? 0 : advantages[step + lanes];
    advantages[step] = rewards[step] + gamma * (nextValues[step] + lambda * later) - values[step];
  }
  return advantages;
}

/**
 * Aₜ = Σ_{l<H} γˡ rₜ₊ₗ + γᴴ V(sₜ₊ₕ) − V(sₜ), with fewer steps where the episode ends first.
 *
 * Xu & Yin, doi:10.65102/is20261005, eq. 20.
 */
export function nStepAdvantages(
  { rewards, values, nextValues, ends, lanes = 1 }: Transitions,
  { gamma, steps }: { gamma: number; steps: number },
): Float64Array {
  return Float64Array.from(rewards, (reward, first) => {
    let total = reward;
    let discount = gamma;
    let step = first;
    for (let taken = 1; taken < steps && !ends[step] && step + lanes < rewards.length; taken++) {
      step += lanes;
      total += discount * rewards[step];
      discount *= gamma;
    }
    return total + discount * nextValues[step] - values[first];
  });
}
