/** σ(x) = 1 / (1 + e⁻ˣ) */
export function logistic(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}
